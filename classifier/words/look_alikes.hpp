// Characters that pass for other letters. Input is case-folded.
#pragma once

#include <string>
#include <string_view>

namespace nearword {

// Letters in squares or black circles, and regional indicators, which NFKC leaves alone.
constexpr bool is_enclosed_letter(char32_t character) {
    return (character >= 0x1F150 && character <= 0x1F189) ||
           (character >= 0x1F1E6 && character <= 0x1F1FF);
}

// The ASCII letter that a reader would take the character for, or 0.
char ascii_look_alike(char32_t character);

// Spells the word with those letters and without combining marks. False if a letter has none.
bool into_ascii(std::string_view word, std::string& ascii);

bool has_latin_letter(std::string_view word);

// For a word that mixes Latin letters with another alphabet, its spelling in the one alphabet that
// can hold it; where both can, the context decides. False for any other word.
bool into_one_alphabet(std::string_view word, bool latin_context, std::string& unified);

}  // namespace nearword
