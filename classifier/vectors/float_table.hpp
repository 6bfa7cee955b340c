// Vectors at full precision, as a source gives them and before VectorTable::build packs them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "classifier/vectors/vocabulary.hpp"

namespace nearword {

// Not NaN, and not so large that a sum of squares would overflow.
constexpr bool is_usable(float value) { return value > -1e15F && value < 1e15F; }

struct FloatTable {
    std::string source;  // for people: "sentence-transformers/all-MiniLM-L6-v2"
    std::size_t dimensions = 0;
    std::vector<Token> tokens;  // the commonest first, in any letter case
    std::vector<float> values;  // a row for each token
    TokenizerRules rules;

    [[nodiscard]] std::span<float> row(std::size_t index) {
        return std::span(values).subspan(index * dimensions, dimensions);
    }
    [[nodiscard]] std::span<const float> row(std::size_t index) const {
        return std::span(values).subspan(index * dimensions, dimensions);
    }
    void add(Token token, std::span<const float> vector) {
        tokens.push_back(std::move(token));
        values.insert(values.end(), vector.begin(), vector.end());
    }
};

}  // namespace nearword
