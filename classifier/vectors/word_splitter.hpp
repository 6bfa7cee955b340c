// Cuts text into the lower-case words that a tokenizer then splits into pieces, without allocating.
//
// For WordPiece it does what BERT's normaliser and pre-tokenizer do: control characters are
// dropped, and each punctuation mark or Chinese character is a word. The others cut at spaces.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "classifier/vectors/vocabulary.hpp"

namespace nearword {

class WordSplitter {
public:
    WordSplitter(const TokenizerRules& rules, std::string_view text) : rules_(rules), rest_(text) {}

    // Valid until the next call. A word that is too long to split comes out empty.
    std::optional<std::string_view> next();

private:
    enum class Role { letter, space, alone, dropped };

    [[nodiscard]] Role role_of(char32_t character) const;
    void append_folded(char32_t character);
    void append(char32_t character);

    TokenizerRules rules_;
    std::string_view rest_;
    std::array<char, Vocabulary::max_word_bytes + 4> word_;
    std::size_t bytes_ = 0;
    std::size_t characters_ = 0;
};

}  // namespace nearword
