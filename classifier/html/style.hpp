// The part of CSS that decides whether text can be seen. What is not understood counts as visible.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "classifier/html/colour.hpp"

namespace nearword::html {

enum class Property : std::uint8_t {
    undisplayed,  // these are 0 or 1
    invisible,
    see_through,
    no_height,
    no_width,
    clips,
    off_screen,
    has_picture,
    font_size,  // hundredths of a pixel; if negative, per cent of the parent's
    colour,
    background,
    count,
};

// Of two values for a property, the one of higher rank wins, and of equals the later.
using Rank = std::uint32_t;
inline constexpr Rank attribute_rank = 1;
inline constexpr Rank tag_rank = 1 << 20;  // a rule adds its position in the sheet
inline constexpr Rank class_rank = 2 << 20;
inline constexpr Rank id_rank = 4 << 20;
inline constexpr Rank inline_rank = 8 << 20;

// What is declared for one element.
class Style {
public:
    void set(Property property, std::int32_t value, Rank rank);
    void read_declarations(std::string_view css, Rank rank);
    void merge(const Style& other, Rank added_rank = 0);

    [[nodiscard]] bool empty() const { return declared_ == 0; }
    [[nodiscard]] bool has(Property property) const {
        return (declared_ >> static_cast<int>(property) & 1) != 0;
    }
    [[nodiscard]] std::int32_t get(Property property, std::int32_t otherwise = 0) const {
        return has(property) ? values_[static_cast<int>(property)] : otherwise;
    }

private:
    void declare(std::string_view name, std::string_view value, Rank rank);

    static constexpr auto size = static_cast<std::size_t>(Property::count);
    std::uint32_t declared_ = 0;
    std::array<std::int32_t, size> values_{};
    std::array<Rank, size> ranks_{};
};

inline constexpr std::int32_t usual_font_size = 1600;

// How an element's text looks, once inherited.
struct Appearance {
    std::int32_t font_size = usual_font_size;
    Colour colour = 0x000000;
    Colour background = 0xFFFFFF;
    bool removed = false;    // no descendant can undo this
    bool invisible = false;  // one can undo this
    bool hides_text = false;

    void apply(const Style& style);
};

}  // namespace nearword::html
