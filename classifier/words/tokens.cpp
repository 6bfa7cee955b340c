#include "classifier/words/tokens.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/words/byte_classes.hpp"
#include "classifier/words/unicode_run.hpp"

namespace nearword {
namespace {

constexpr std::size_t padding = 80;  // lets whole blocks be read past the end of the text

std::uint64_t load(const char* bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

std::uint64_t stir(std::uint64_t value) {
    const auto product = static_cast<__uint128_t>(value) * 0x9E3779B97F4A7C15;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

// Models depend on these values. A general hash branches on the length, which for words costs
// more than the hashing; this one reads up to 16 bytes past the end instead.
inline std::uint64_t key_of_padded(const char* bytes, std::size_t length) {
    static constexpr auto masks = [] {
        std::array<char, 32> made{};
        std::fill_n(made.begin(), 16, '\xFF');
        return made;
    }();
    std::uint64_t key = 0x243F6A8885A308D3;
    for (; length > 16; bytes += 8, length -= 8) key = stir(key ^ load(bytes));
    const char* mask = masks.data() + 16 - length;
    key = stir(key ^ (load(bytes) & load(mask)));
    return stir(key ^ (load(bytes + 8) & load(mask + 8)));
}

std::uint64_t key_of_number(std::size_t digits) {
    return stir(stir(std::min<std::size_t>(digits, 8)));
}

class Scanner {
public:
    Scanner(Tokens& tokens, std::string_view text) : tokens_(tokens), text_(text) {
        tokens.spellings.assign(text).append(padding, ' ');
    }

    // Sixty-four bytes are classified at once, and each token's start and end read off as bits.
    void scan() {
        for (std::size_t start = 0; start < text_.size();) start = scan_block(start);
    }

private:
    // Returns where the next block starts, which is never inside a token.
    std::size_t scan_block(std::size_t base) {
        const ByteClasses classes = classify_and_lower(tokens_.spellings.data() + base);
        const std::uint64_t in_word = classes.letters | classes.digits | classes.beyond_ascii;
        const std::uint64_t marks = ~(in_word | classes.blanks);
        const bool blank_before = base == 0 || static_cast<unsigned char>(text_[base - 1]) <= ' ';
        const std::uint64_t after_blank = classes.blanks << 1U | (blank_before ? 1U : 0U);
        const std::uint64_t continued = (in_word & in_word << 1U) | (marks & classes.repeats);

        for (std::uint64_t starts = ~(classes.blanks | continued); starts != 0;
             starts &= starts - 1) {
            const int first = std::countr_zero(starts);
            const int length = 1 + std::countr_one(continued >> 1U >> first);
            if (first + length == 64 && first > 0) return base + first;  // it may go on
            const std::uint64_t span = (~std::uint64_t{0} >> (64 - length)) << first;
            const bool after_space = (after_blank >> first & 1U) != 0;
            if (length == 64) return add_long_run(base, (marks & 1U) != 0, after_space);
            if ((classes.beyond_ascii & span) != 0) {
                add_unicode_run(tokens_, text_.substr(base + first, length), after_space);
            } else {
                add_ascii(base + first, length, kind_of(classes, span), after_space);
            }
        }
        return base + 64;
    }

    static TokenKind kind_of(const ByteClasses& classes, std::uint64_t span) {
        static constexpr std::array kinds{TokenKind::mark, TokenKind::word, TokenKind::number,
                                          TokenKind::mixed_word};
        return kinds[((classes.letters & span) != 0 ? 1 : 0) +
                     ((classes.digits & span) != 0 ? 2 : 0)];
    }

    void add_ascii(std::size_t offset, std::size_t length, TokenKind kind, bool after_space) {
        length = std::min(length, kind == TokenKind::mark ? 2 : max_word_bytes);
        const std::uint64_t spelled = key_of_padded(tokens_.spellings.data() + offset, length);
        TextToken& token = tokens_.list.emplace_back();
        token.key = kind == TokenKind::number ? key_of_number(length) : spelled;
        token.offset = offset;
        token.length = length;
        token.kind = kind;
        token.after_space = after_space;
        tokens_.ascii_words += kind == TokenKind::word ? 1 : 0;
    }

    std::size_t add_long_run(std::size_t start, bool is_mark, bool after_space) {
        const std::string_view rest = text_.substr(start);
        if (is_mark) {
            add_ascii(start, 2, TokenKind::mark, after_space);
            return start + std::min(rest.size(), rest.find_first_not_of(rest.front()));
        }
        const auto length = static_cast<std::size_t>(
            std::ranges::find_if(
                rest, [](char c) { return is_ascii(c) && !is_letter(c) && !is_digit(c); }) -
            rest.begin());
        add_unicode_run(tokens_, rest.substr(0, length), after_space);
        return start + length;
    }

    Tokens& tokens_;
    std::string_view text_;
};

}  // namespace

std::string_view name_of(Disguise disguise) {
    static constexpr std::array names{"none",
                                      "invisible characters",
                                      "fancy letters",
                                      "another alphabet",
                                      "symbols for letters",
                                      "spacing",
                                      "punctuation",
                                      "accents",
                                      "misspelling"};
    return names.at(static_cast<std::size_t>(disguise));
}

std::uint64_t key_of_word(std::string_view word) {
    std::array<char, max_word_bytes + 16> padded{};
    return key_of_padded(padded.data(), word.copy(padded.data(), max_word_bytes));
}

void Tokens::read(std::string_view text) {
    list.clear();
    ascii_words = other_words = 0;
    Scanner(*this, text).scan();
}

void Tokens::add_pairs(std::string_view characters) {
    std::size_t first = spellings.size();
    const std::size_t end = first + characters.size();
    spellings.append(characters).append(16, ' ');
    const auto after = [&](std::size_t at) {
        return at == end
                   ? end
                   : at + std::max(1, std::countl_one(static_cast<std::uint8_t>(spellings[at])));
    };
    for (std::size_t second = after(first), last = 0; last != end; first = second, second = last) {
        last = after(second);
        TextToken& token = list.emplace_back();
        token.key = key_of_padded(spellings.data() + first, last - first);
        token.offset = first;
        token.length = last - first;
        token.kind = TokenKind::characters;
        token.after_space = true;
    }
}

TextToken Tokens::make(std::string_view spelling, TokenKind kind, bool after_space,
                       Disguise disguise) {
    spelling = shortened(spelling, max_word_bytes);
    const TextToken token{
        .key = kind == TokenKind::number ? key_of_number(spelling.size()) : key_of_word(spelling),
        .offset = static_cast<std::uint32_t>(spellings.size()),
        .length = static_cast<std::uint8_t>(spelling.size()),
        .kind = kind,
        .disguise = disguise,
        .after_space = after_space};
    spellings += spelling;
    return token;
}

}  // namespace nearword
