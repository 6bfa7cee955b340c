// Text that direction marks make a reader see in another order than it is written.
#pragma once

#include <string>
#include <string_view>

namespace nearword {

inline constexpr std::string_view right_to_left_override = "\xE2\x80\xAE";  // U+202E
inline constexpr std::string_view end_of_override = "\xE2\x80\xAC";         // U+202C

// Rewrites each line that has such marks in the order in which it is read. Lines in Hebrew or
// Arabic stay as they are. Returns whether any line changed. `text` is valid UTF-8.
bool put_in_reading_order(std::string& text);

}  // namespace nearword
