// The properties that decide whether text can be seen, and their values for one element.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "classifier/css/colour.hpp"
#include "classifier/css/length.hpp"

namespace nearword::css {

// clang-format off
enum class Property : std::uint8_t {
    // Keywords.
    display, position, overflow_x, overflow_y,
    // Flags.
    invisible, floats, behind, clipped_by_rectangle, clipped_by_path, masked, blended,
    content_hidden, contained, animated, hidden_in_outlook, has_picture, picture_fills_text,
    no_wrap, right_to_left, overrides_direction,
    // Colours.
    colour, fill_colour, background,
    // Plain numbers.
    opacity, filter, transform_scale, scale, rotate, zoom,
    // Lengths. Each four sides are in the order of a shorthand.
    font_size, line_height, letter_spacing, text_indent,
    width, min_width, max_width, height, min_height, max_height,
    transform_x, transform_y, translate_x, translate_y,
    top, right, bottom, left,
    margin_top, margin_right, margin_bottom, margin_left,
    padding_top, padding_right, padding_bottom, padding_left,
    count,
};
// clang-format on

enum class Display : std::uint8_t {
    inline_text,
    inline_box,
    block,
    flex,
    table,
    table_part,
    cell,
    contents,
    none
};
enum class Position : std::uint8_t { in_place, relative, absolute };
enum class Overflow : std::uint8_t { visible, scrolls, hidden };

struct Value {
    // `initial` is also "auto" and "none" for a length.
    enum class Kind : std::uint8_t { given, inherited, initial };
    Length length;
    Colour colour;
    std::uint8_t keyword;  // or a flag; for a background, that it is "currentcolor"
    Kind kind;
};

struct Declaration {
    Value value;
    Property property;
    bool important;
};

class Style {
public:
    // Later declarations win, unless only the earlier one is important.
    void add(std::span<const Declaration> declarations) {
        for (const auto& [value, property, important] : declarations) {
            const std::uint64_t bit = bit_of(property);
            ever_undisplayed_ =
                ever_undisplayed_ ||
                (property == Property::display && value.keyword == static_cast<int>(Display::none));
            if (!important && (important_ & bit) != 0) continue;
            if (important) important_ |= bit;
            given_ = value.kind == Value::Kind::given ? given_ | bit : given_ & ~bit;
            initial_ = value.kind == Value::Kind::initial ? initial_ | bit : initial_ & ~bit;
            values_[static_cast<std::size_t>(property)] = value;
        }
    }

    [[nodiscard]] bool empty() const { return (given_ | initial_) == 0; }
    [[nodiscard]] bool has(Property property) const { return (given_ & bit_of(property)) != 0; }
    [[nodiscard]] bool resets(Property property) const {
        return (initial_ & bit_of(property)) != 0;
    }
    [[nodiscard]] bool has_any(Property first, Property last) const {
        return (given_ & (2 * bit_of(last) - bit_of(first))) != 0;
    }

    // Whether any declaration, winning or not, said "display: none".
    [[nodiscard]] bool ever_undisplayed() const { return ever_undisplayed_; }

    // Only for a property that it has.
    [[nodiscard]] const Value& operator[](Property property) const {
        return values_[static_cast<std::size_t>(property)];
    }

    template <class Keyword>
    [[nodiscard]] Keyword keyword(Property property, Keyword otherwise) const {
        if (has(property)) return static_cast<Keyword>((*this)[property].keyword);
        return resets(property) ? Keyword{} : otherwise;
    }
    [[nodiscard]] bool is(Property flag) const { return keyword(flag, false); }
    [[nodiscard]] float factor(Property property) const {
        return has(property) ? (*this)[property].length.as_factor() : 1;
    }

private:
    static constexpr auto property_count = static_cast<std::size_t>(Property::count);
    static_assert(property_count < 64);
    static constexpr std::uint64_t bit_of(Property property) {
        return std::uint64_t{1} << static_cast<int>(property);
    }

    std::uint64_t given_ = 0;
    std::uint64_t initial_ = 0;
    std::uint64_t important_ = 0;
    bool ever_undisplayed_ = false;
    std::array<Value, property_count>
        values_;  // left unset: clearing it would cost most of the time
};

}  // namespace nearword::css
