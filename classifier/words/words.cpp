#include "classifier/words/words.hpp"

#include "classifier/support/ascii.hpp"

namespace nearword {

std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words(1);
    for (const char c : text) {
        if (is_letter(c) || is_digit(c) || !is_ascii(c)) {
            words.back() += to_lower(c);
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

}  // namespace nearword
