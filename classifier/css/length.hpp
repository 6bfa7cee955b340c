// Numbers and lengths, with calc(), min(), max() and clamp().
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace nearword::css {

// The window that a page is laid out in.
inline constexpr float window_width = 1024;
inline constexpr float window_height = 768;
inline constexpr float usual_font_size = 16;

// The sum of its three parts. An angle is in degrees, and counts as a plain number.
struct Length {
    float pixels;
    float ems;
    float share;  // 1 is 100%
    bool has_unit;

    [[nodiscard]] float in_pixels(float font_size = usual_font_size,
                                  float whole = window_width) const {
        return pixels + ems * font_size + share * whole;
    }

    // Of a value such as opacity, where 50% is 0.5.
    [[nodiscard]] float as_factor() const { return pixels + share; }
};

constexpr Length pixels(float count) { return {count, 0, 0, true}; }

// Nothing if a browser would refuse the word.
std::optional<Length> parse_length(std::string_view word);

}  // namespace nearword::css
