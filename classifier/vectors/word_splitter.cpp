#include "classifier/vectors/word_splitter.hpp"

#include <algorithm>
#include <utility>

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_word_characters = Vocabulary::max_word_bytes / U8_MAX_LENGTH;

// As the reference tokenizer lists them, which is not quite as Unicode does.
bool is_chinese(char32_t character) {
    constexpr std::array<std::pair<char32_t, char32_t>, 6> blocks{{{0x3400, 0x4DBF},
                                                                   {0x4E00, 0x9FFF},
                                                                   {0xF900, 0xFAFF},
                                                                   {0x20000, 0x2A6DF},
                                                                   {0x2A700, 0x2CEAF},
                                                                   {0x2F800, 0x2FA1F}}};
    return std::ranges::any_of(blocks, [&](const auto& block) {
        return character >= block.first && character <= block.second;
    });
}

bool has_category(char32_t character, std::uint32_t categories) {
    return (U_GET_GC_MASK(character) & categories) != 0;
}

}  // namespace

WordSplitter::Role WordSplitter::role_of(char32_t character) const {
    if (character == '\t' || character == '\n' || character == '\r') return Role::space;
    if (has_category(character, U_GC_Z_MASK)) return Role::space;
    if (rules_.splitting != Splitting::word_piece) return Role::letter;
    if (character == replacement_character ||
        has_category(character, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK)) {
        return Role::dropped;
    }
    const bool alone = character < 0x80
                           ? !has_category(character, U_GC_L_MASK | U_GC_N_MASK)
                           : has_category(character, U_GC_P_MASK) || is_chinese(character);
    return alone ? Role::alone : Role::letter;
}

void WordSplitter::append(char32_t character) {
    if (++characters_ <= max_word_characters) U8_APPEND_UNSAFE(word_, bytes_, character);
}

void WordSplitter::append_folded(char32_t character) {
    if (!rules_.strip_accents) return append(u_tolower(static_cast<UChar32>(character)));
    UErrorCode status = U_ZERO_ERROR;
    std::array<UChar, 32> parts{};
    int length =
        unorm2_getDecomposition(unorm2_getNFDInstance(&status), static_cast<UChar32>(character),
                                parts.data(), parts.size(), &status);
    if (length <= 0) {
        length = 0;
        U16_APPEND_UNSAFE(parts, length, character);
    }
    for (int at = 0; at < length;) {
        UChar32 part = 0;
        U16_NEXT_UNSAFE(parts, at, part);
        if (!has_category(part, U_GC_MN_MASK)) append(u_tolower(part));
    }
}

std::optional<std::string_view> WordSplitter::next() {
    bytes_ = characters_ = 0;
    while (!rest_.empty()) {
        if (is_letter(rest_.front()) || is_digit(rest_.front())) {
            append(to_lower(rest_.front()));
            rest_.remove_prefix(1);
            continue;
        }
        std::string_view after = rest_;
        const char32_t character = take_character(after);
        const Role role = role_of(character);
        if (characters_ > 0 && (role == Role::space || role == Role::alone)) break;
        rest_ = after;
        if (role == Role::letter || role == Role::alone) append_folded(character);
        if (role == Role::alone) break;
    }
    if (characters_ == 0) return std::nullopt;
    return std::string_view(word_.data(), characters_ <= max_word_characters ? bytes_ : 0);
}

}  // namespace nearword
