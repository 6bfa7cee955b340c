// A Message as the classifier sees it: a set of terms, each of them there once.
// Training and judging both read mail through this one class.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classifier/features/signals.hpp"
#include "classifier/mail/message.hpp"
#include "classifier/words/unmask.hpp"

namespace nearword {

// Of a longer text, two thirds of this is read from the start and the rest from the end.
inline constexpr std::size_t max_read_bytes = 12 << 10;
inline constexpr std::size_t max_facts = 600;  // terms of headers, links and structure together

enum class Group : std::uint8_t { word, pair, subject, header, link, structure, near_word };
inline constexpr std::size_t group_count = 7;

template <class Value>
struct ByGroup {
    std::array<Value, group_count> values{};
    constexpr Value& operator[](Group group) { return values[static_cast<std::size_t>(group)]; }
    constexpr const Value& operator[](Group group) const {
        return values[static_cast<std::size_t>(group)];
    }
};

inline constexpr float full_emphasis = 255;

struct Term {
    std::uint64_t key;
    std::uint32_t source;  // the index of its (last) token, or where its description starts
    Group group;
    std::uint8_t emphasis;
};

class Features {
public:
    // Replaces what was here, and reuses its memory.
    void read(const Message& message, const Lexicon& lexicon);

    // Words come first, in the order of the text.
    [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
    [[nodiscard]] std::span<const Term> words() const { return {terms_.data(), words_}; }
    [[nodiscard]] const Tokens& tokens() const { return tokens_; }
    [[nodiscard]] const TextToken& token(const Term& term) const {
        return tokens_.list[term.source];
    }
    [[nodiscard]] std::string description(const Term& term) const;
    [[nodiscard]] Signals signals() const { return signals_; }

    // A term's value is its emphasis times this, which gives each group a fixed length.
    [[nodiscard]] const ByGroup<float>& scales() const { return scales_; }

    // For the readers of headers, links and structure.
    void add_fact(Group group, std::string_view kind, std::string_view value);
    void add_count(Group group, std::string_view kind, std::size_t count);  // to a power of two
    void add_words(Group group, std::string_view kind, std::string_view text, std::size_t limit);
    void add_signal(Signal signal);
    [[nodiscard]] bool has_word(std::uint64_t key) const;

private:
    void add_text_terms();
    bool add(Term term);
    [[nodiscard]] std::size_t place_of(std::uint64_t key) const;
    void set_scales();

    std::string text_;
    Tokens tokens_;
    Tokens scratch_;
    std::vector<Term> terms_;
    std::vector<std::uint16_t> places_;  // a hash set of indexes into terms_, plus one
    std::string descriptions_;           // each ends in NUL
    std::size_t words_ = 0;
    std::size_t facts_ = 0;
    Signals signals_;
    ByGroup<float> scales_;
};

}  // namespace nearword
