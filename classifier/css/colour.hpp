// Colours in CSS and in HTML attributes, and how well one stands out from another.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace nearword::css {

struct Colour {
    std::uint8_t red;
    std::uint8_t green;
    std::uint8_t blue;
    std::uint8_t alpha;
    bool operator==(const Colour&) const = default;
};

constexpr Colour opaque(std::uint32_t rgb) {
    return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
            static_cast<std::uint8_t>(rgb), UINT8_MAX};
}

inline constexpr Colour transparent{0, 0, 0, 0};

// Nothing if a browser would refuse the word. A colour that takes computing, such as color-mix(),
// counts as transparent.
std::optional<Colour> parse_colour(std::string_view word);

// "ffffff", which a page without a modern doctype may write for "#ffffff".
std::optional<Colour> parse_hex_digits(std::string_view digits);

// Attributes such as bgcolor make a colour of nearly any text.
std::optional<Colour> parse_attribute_colour(std::string_view value);

// The opaque colour of `top` painted over `bottom`.
Colour painted_over(Colour top, Colour bottom, float opacity = 1);

// From 0 for equal colours to 255 for black and white. Both are opaque.
int contrast(Colour one, Colour other);

}  // namespace nearword::css
