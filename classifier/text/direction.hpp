// Text that direction marks make a reader see in another order than it is written.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nearword {

inline constexpr std::string_view right_to_left_override = "\xE2\x80\xAE";  // U+202E
inline constexpr std::string_view end_of_override = "\xE2\x80\xAC";         // U+202C
inline constexpr std::string_view left_to_right_mark = "\xE2\x80\x8E";      // U+200E

// Rewrites each line that has such marks in the order in which it is read. Lines in Hebrew or
// Arabic stay as they are. Returns how many bytes an override had turned round. `text` is valid
// UTF-8.
std::size_t put_in_reading_order(std::string& text);

}  // namespace nearword
