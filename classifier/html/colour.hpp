// Colours in CSS and in HTML attributes.
#pragma once

#include <cstdint>
#include <string_view>

namespace nearword::html {

// 0xRRGGBB, or one of the values below.
using Colour = std::int32_t;
inline constexpr Colour unknown_colour = -1;  // a picture, or a notation that we do not read
inline constexpr Colour transparent = -2;
inline constexpr Colour inherited_colour = -3;

Colour parse_colour(std::string_view value);

// Whether text of one colour cannot be read on the other. In doubt it can.
bool blends_in(Colour text, Colour background);

}  // namespace nearword::html
