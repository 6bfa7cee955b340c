#include "classifier/vectors/text_vector.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "classifier/text/unicode.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/table.hpp"
#include "classifier/words/words.hpp"

namespace nearword {
namespace {

// Smooth inverse frequency, with the frequency taken from the word's rank by Zipf's law.
// A word of this rank counts half, and so does one that is made of pieces: its vector is a guess.
constexpr float middling_rank = 500;

float weight_of(const VectorTable& table, std::string_view word) {
    const auto row = table.row_of(word);
    const float rank = row ? static_cast<float>(*row + 1) : middling_rank;
    return rank / (rank + middling_rank);
}

}  // namespace

std::vector<std::int8_t> text_vector(const VectorTable& table, std::string_view text) {
    std::vector<std::string> words = words_of(shortened(text, max_text_vector_bytes));
    std::ranges::sort(words);
    std::vector<float> sum(table.dimensions());
    std::vector<float> vector(table.dimensions());
    for (auto word = words.begin(); word != words.end();) {
        const auto next = std::upper_bound(word, words.end(), *word);
        const float repeats = std::sqrt(static_cast<float>(next - word));
        if (word->size() > 1 && table.embed(*word, vector))
            add_scaled(sum, repeats * weight_of(table, *word), vector);
        word = next;
    }
    std::vector<std::int8_t> values(table.dimensions());
    if (quantise(sum, values) == 0) values.clear();
    return values;
}

}  // namespace nearword
