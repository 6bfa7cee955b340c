// Text as a sequence of folded tokens.
//
// Folding needs no vocabulary: lower case, NFKC, invisible characters removed, and a word of two
// alphabets put into one. Scripts written without spaces give overlapping pairs of characters.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

inline constexpr std::size_t max_word_bytes = 48;  // the rest of a longer word is dropped

enum class TokenKind : std::uint8_t {
    word,        // ASCII letters
    mixed_word,  // with digits, or letters from beyond ASCII
    number,
    characters,  // one or two of a script without spaces
    mark,        // punctuation or a symbol, once or twice however often it is repeated
};

enum class Disguise : std::uint8_t {
    none,
    invisible_characters,
    fancy_letters,
    other_alphabet,
    symbols,
    spacing,
    punctuation,
    accents,
    misspelling,
};

std::string_view name_of(Disguise disguise);

struct TextToken {
    std::uint64_t key;  // of its spelling; numbers of equal length share one
    std::uint32_t offset;
    std::uint32_t entry;  // its number in the lexicon, once unmask() has looked it up
    std::uint8_t length;
    TokenKind kind;
    Disguise disguise;  // that was taken off
    bool after_space;

    [[nodiscard]] bool is_word() const { return kind <= TokenKind::mixed_word; }
};

std::uint64_t key_of_word(std::string_view word);

struct Tokens {
    std::vector<TextToken> list;
    std::string spellings;
    std::size_t ascii_words = 0;
    std::size_t other_words = 0;

    void read(std::string_view text);  // replaces what was here, and reuses its memory

    // A token for `spelling`, which is not yet in the list.
    TextToken make(std::string_view spelling, TokenKind kind, bool after_space,
                   Disguise disguise = Disguise::none);

    void add_pairs(std::string_view characters);  // of a script without spaces; valid UTF-8

    [[nodiscard]] std::string_view spelling(const TextToken& token) const {
        return {spellings.data() + token.offset, token.length};
    }
};

}  // namespace nearword
