#include "classifier/vectors/text_vector.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "classifier/text/unicode.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/table.hpp"
#include "classifier/words/tokens.hpp"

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
    thread_local Tokens tokens;
    tokens.read(shortened(text, max_text_vector_bytes));
    std::vector<TextToken>& words = tokens.list;
    std::erase_if(
        words, [](const TextToken& one) { return one.kind == TokenKind::mark || one.length == 1; });
    // Numbers of one length share a key.
    const auto is_before = [](const TextToken& one, const TextToken& other) {
        return one.key != other.key ? one.key < other.key
                                    : tokens.spelling(one) < tokens.spelling(other);
    };
    std::ranges::sort(words, is_before);
    std::vector<float> sum(table.dimensions());
    std::vector<float> vector(table.dimensions());
    for (auto word = words.begin(); word != words.end();) {
        const auto next = std::find_if(word + 1, words.end(), std::bind_front(is_before, *word));
        const float repeats = std::sqrt(static_cast<float>(next - word));
        const std::string_view spelling = tokens.spelling(*word);
        if (table.embed(spelling, vector))
            add_scaled(sum, repeats * weight_of(table, spelling), vector);
        word = next;
    }
    std::vector<std::int8_t> values(table.dimensions());
    if (quantise(sum, values) == 0) values.clear();
    return values;
}

}  // namespace nearword
