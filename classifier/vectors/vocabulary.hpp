// The tokens of a vector table or an encoder, and the tokenizer that splits text into them.
// It is a view of a sealed file's sections, hash table included, so opening is quick.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

class SealedFile;

enum class Splitting : std::uint8_t {
    whole_words,  // GloVe, word2vec: an unlisted word has no tokens
    word_piece,   // BERT: the longest listed piece, again and again
    unigram,      // SentencePiece: the likeliest series of pieces
};

struct TokenizerRules {
    Splitting splitting = Splitting::whole_words;
    bool strip_accents = false;
};

struct Token {
    std::string text;        // without "##" or "▁"
    bool continues = false;  // it is found inside a word, never at the start
    float score = 0;         // unigram only: the log of its probability
};

class Vocabulary {
public:
    static constexpr std::size_t section_count = 5;
    static constexpr std::size_t max_word_bytes = 400;  // a longer word has no tokens
    static constexpr std::uint32_t unknown = UINT32_MAX;

    // The sections that begin a sealed file. A token's id is its place in `tokens`.
    static std::vector<std::string> sections_of(const TokenizerRules& rules,
                                                std::span<const Token> tokens);
    explicit Vocabulary(const SealedFile& file);

    [[nodiscard]] const TokenizerRules& rules() const { return header_.rules; }
    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] std::string_view text(std::uint32_t id) const;
    [[nodiscard]] Token token(std::uint32_t id) const;
    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view text,
                                                    bool continues = false) const;

    // Lowers `text`, splits it, and returns the first part of `ids`, filled until either ran
    // out. What cannot be split gives `unknown`. It allocates nothing.
    [[nodiscard]] std::span<std::uint32_t> tokenize(std::string_view text,
                                                    std::span<std::uint32_t> ids) const;

private:
    struct Header {
        TokenizerRules rules;
        std::uint16_t longest_token = 0;
    };
    struct Entry {
        std::uint32_t offset;
        std::uint16_t length;
        std::uint16_t continues;
    };

    std::size_t split_greedily(std::string_view word, std::span<std::uint32_t> ids) const;
    std::size_t split_likeliest(std::string_view word, std::span<std::uint32_t> ids) const;

    Header header_;
    std::span<const Entry> entries_;
    std::string_view texts_;
    std::span<const std::uint32_t> slots_;
    std::span<const float> scores_;

    // For word pieces: a bit for each length that a token with some first three bytes may have.
    std::vector<std::uint16_t> lengths_;
};

}  // namespace nearword
