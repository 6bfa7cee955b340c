#include "classifier/html/style.hpp"

#include <optional>

#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {
namespace {

constexpr Rank important_rank = 16 << 20;
constexpr std::int32_t least_readable_font_size = 200;
constexpr std::int32_t largest_number = 10'000'000;

struct Quantity {
    std::int32_t hundredths;
    std::string_view unit;
};

std::optional<Quantity> quantity(std::string_view value) {
    const bool negative = value.starts_with('-');
    std::size_t at = negative ? 1 : 0;
    std::int32_t hundredths = 0;
    const std::size_t start = at;
    for (; at < value.size() && is_digit(value[at]); ++at) {
        hundredths = std::min(largest_number, hundredths * 10 + (value[at] - '0') * 100);
    }
    if (at < value.size() && value[at] == '.') {
        int worth = 10;
        for (++at; at < value.size() && is_digit(value[at]); ++at, worth /= 10) {
            hundredths += (value[at] - '0') * worth;
        }
    }
    if (at == start) return std::nullopt;
    return Quantity{negative ? -hundredths : hundredths, value.substr(at)};
}

bool is_at_most(std::string_view value, std::int32_t hundredths) {
    const auto number = quantity(value);
    return number && number->hundredths <= hundredths;
}

std::int32_t parse_font_size(std::string_view value) {
    const auto size = quantity(value);
    if (!size) return equal_ignoring_case(value, "inherit") ? -100 : usual_font_size;
    if (size->hundredths < 0) return -100;  // invalid, so ignored
    if (size->hundredths == 0 || starts_ignoring_case(size->unit, "px")) return size->hundredths;
    if (starts_ignoring_case(size->unit, "pt")) return size->hundredths * 4 / 3;
    if (starts_ignoring_case(size->unit, "em")) return -size->hundredths;
    if (starts_ignoring_case(size->unit, "rem")) return size->hundredths * 16;
    return size->unit.starts_with('%') ? -size->hundredths / 100 : usual_font_size;
}

// "bold 12px/1.5 Arial": the size is the first number that is not a weight.
std::int32_t font_size_in_shorthand(std::string_view value) {
    while (!value.empty()) {
        const std::string_view word = take_until(value, ' ');
        const auto size = quantity(word);
        if (size && (size->hundredths == 0 || !size->unit.empty())) return parse_font_size(word);
    }
    return usual_font_size;
}

bool names_picture(std::string_view value) {
    for (std::size_t at = 0; (at = value.find('(', at + 1)) != std::string_view::npos;) {
        const char last = to_lower(value[at - 1]);
        if (last != 'b' && last != 'a') return true;  // any function but rgb() and rgba()
    }
    return false;
}

}  // namespace

void Style::set(Property property, std::int32_t value, Rank rank) {
    const auto index = static_cast<std::size_t>(property);
    if (rank < ranks_[index]) return;
    declared_ |= 1U << index;
    values_[index] = value;
    ranks_[index] = rank;
}

void Style::merge(const Style& other, Rank added_rank) {
    for (std::uint32_t left = other.declared_; left != 0; left &= left - 1) {
        const int index = std::countr_zero(left);
        set(static_cast<Property>(index), other.values_[index], other.ranks_[index] + added_rank);
    }
}

void Style::read_declarations(std::string_view css, Rank rank) {
    while (!css.empty()) {
        std::string_view value = take_until(css, ';');
        const std::string_view name = trimmed(take_until(value, ':'));
        if (!name.empty()) declare(name, value, rank);
    }
}

void Style::declare(std::string_view name, std::string_view value, Rank rank) {
    // The value is looked at only once the name has matched, which most names do not.
    const auto is = [&](std::string_view property) {
        if (name.size() != property.size() || !equal_ignoring_case(name, property)) return false;
        if (value.find('!') != std::string_view::npos) rank += important_rank;
        value = trimmed(value.substr(0, value.find('!')));
        return true;
    };
    const auto flag = [&](Property property, bool on) { set(property, on ? 1 : 0, rank); };
    using enum Property;
    if (is("color")) {
        set(colour, parse_colour(value), rank);
    } else if (is("font-size")) {
        set(font_size, parse_font_size(value), rank);
    } else if (is("font")) {
        set(font_size, font_size_in_shorthand(value), rank);
    } else if (is("background-color")) {
        set(background, parse_colour(value), rank);
    } else if (is("background")) {
        set(background, parse_colour(value), rank);
        flag(has_picture, names_picture(value));
    } else if (is("background-image")) {
        flag(has_picture, names_picture(value));
    } else if (is("display")) {
        flag(undisplayed, equal_ignoring_case(value, "none"));
    } else if (is("visibility")) {
        flag(invisible,
             equal_ignoring_case(value, "hidden") || equal_ignoring_case(value, "collapse"));
    } else if (is("opacity")) {
        flag(see_through, is_at_most(value, 5));
    } else if (is("overflow")) {
        flag(clips, equal_ignoring_case(value, "hidden"));
    } else if (is("height") || is("max-height")) {
        if (is_at_most(value, 0)) flag(no_height, true);
    } else if (is("width") || is("max-width")) {
        if (is_at_most(value, 0)) flag(no_width, true);
    } else if (is("text-indent") || is("left") || is("top") || is("margin-left")) {
        if (is_at_most(value, -999 * 100)) flag(off_screen, true);
    }
}

void Appearance::apply(const Style& style) {
    const auto is = [&](Property property) { return style.get(property) != 0; };
    removed = removed || is(Property::undisplayed) || is(Property::see_through) ||
              is(Property::off_screen) ||
              (is(Property::clips) && (is(Property::no_height) || is(Property::no_width)));
    if (style.has(Property::invisible)) invisible = is(Property::invisible);

    const std::int64_t size = style.get(Property::font_size, font_size);
    font_size = static_cast<std::int32_t>(
        std::min<std::int64_t>(largest_number, size < 0 ? font_size * -size / 100 : size));

    if (const Colour own = style.get(Property::colour, colour); own != inherited_colour)
        colour = own;
    const Colour behind =
        is(Property::has_picture) ? unknown_colour : style.get(Property::background, transparent);
    if (behind != transparent && behind != inherited_colour) background = behind;

    hides_text = removed || invisible || font_size < least_readable_font_size ||
                 blends_in(colour, background);
}

}  // namespace nearword::html
