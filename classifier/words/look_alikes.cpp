#include "classifier/words/look_alikes.hpp"

#include <array>
#include <unordered_map>

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_remembered_characters = 4096;

UScriptCode script_of(char32_t character) {
    UErrorCode status = U_ZERO_ERROR;
    return uscript_getScript(static_cast<UChar32>(character), &status);
}

bool is_combining(char32_t character) {
    return (U_GET_GC_MASK(static_cast<UChar32>(character)) & U_GC_M_MASK) != 0;
}

// Unicode's table of confusable characters (UTS 39).
char letter_by_shape(UChar32 character) {
    UErrorCode status = U_ZERO_ERROR;
    static const icu::LocalUSpoofCheckerPointer checker(uspoof_open(&status));
    std::string text;
    append_character(text, character);
    std::array<char, 32> skeleton{};
    const int length =
        uspoof_getSkeletonUTF8(checker.getAlias(), 0, text.data(), static_cast<int>(text.size()),
                               skeleton.data(), skeleton.size(), &status);
    const bool one_letter = length > 0 && is_letter(skeleton[0]) && !is_letter(skeleton[1]);
    return U_SUCCESS(status) != 0 && one_letter ? to_lower(skeleton[0]) : '\0';
}

// "LATIN SMALL LETTER O WITH STROKE", "LATIN LETTER SMALL CAPITAL A".
char letter_by_name(UChar32 character) {
    UErrorCode status = U_ZERO_ERROR;
    std::array<char, 128> buffer{};
    u_charName(character, U_UNICODE_CHAR_NAME, buffer.data(), buffer.size() - 1, &status);
    for (std::string_view name = buffer.data(); !name.empty();) {
        const std::string_view word = take_until(name, ' ');
        if (word.size() == 1 && is_upper(word[0])) return to_lower(word[0]);
    }
    return '\0';
}

char find_look_alike(char32_t character) {
    const auto code = static_cast<UChar32>(character);
    if (script_of(character) == USCRIPT_LATIN || is_enclosed_letter(character)) {
        if (const char letter = letter_by_name(code)) return letter;
    }
    const char letter = letter_by_shape(code);
    return letter != '\0' ? letter
                          : letter_by_shape(u_toupper(code));  // it may have been a capital
}

// The other way round: Latin letters smuggled into a Cyrillic or Greek word.
bool into_script(std::string_view word, UScriptCode script, std::string& unified) {
    const bool greek = script == USCRIPT_GREEK;
    if (!greek && script != USCRIPT_CYRILLIC) return false;
    const std::string_view latin = greek ? "abehikmnoptuvxyz" : "abcehikmoptxy";
    const std::u32string_view twins = greek ? U"αβεηικμνορτυνχυζ" : U"авсенікмортху";
    unified.clear();
    while (!word.empty()) {
        char32_t character = take_character(word);
        if (character < 0x80 && is_lower(static_cast<char>(character))) {
            const std::size_t twin = latin.find(static_cast<char>(character));
            if (twin == std::string_view::npos) return false;
            character = twins[twin];
        }
        append_character(unified, character);
    }
    return true;
}

}  // namespace

char ascii_look_alike(char32_t character) {
    if (character < 0x80) return static_cast<char>(character);
    thread_local std::unordered_map<char32_t, char> remembered;
    if (remembered.size() > max_remembered_characters) remembered.clear();
    const auto [place, is_new] = remembered.try_emplace(character);
    if (is_new) place->second = find_look_alike(character);
    return place->second;
}

bool into_ascii(std::string_view word, std::string& ascii) {
    ascii.clear();
    while (!word.empty()) {
        const char32_t character = take_character(word);
        if (character >= 0x300 && is_combining(character)) continue;
        ascii += ascii_look_alike(character);
        if (ascii.back() == '\0') return false;
    }
    return true;
}

bool has_latin_letter(std::string_view word) {
    while (!word.empty()) {
        const char32_t character = take_character(word);
        if (script_of(character) == USCRIPT_LATIN || is_enclosed_letter(character)) return true;
    }
    return false;
}

bool into_one_alphabet(std::string_view word, bool latin_context, std::string& unified) {
    if (std::ranges::none_of(word, is_lower)) return false;
    UScriptCode other = USCRIPT_LATIN;
    for (std::string_view rest = word; !rest.empty() && other == USCRIPT_LATIN;) {
        const char32_t character = take_character(rest);
        const UScriptCode script = character < 0x250 ? USCRIPT_LATIN : script_of(character);
        if (script != USCRIPT_COMMON && script != USCRIPT_INHERITED) other = script;
    }
    if (other == USCRIPT_LATIN) return false;
    if (latin_context && into_ascii(word, unified)) return true;
    return into_script(word, other, unified) || into_ascii(word, unified);
}

}  // namespace nearword
