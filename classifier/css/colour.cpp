#include "classifier/css/colour.hpp"

#include <cmath>
#include <string>

#include "classifier/css/length.hpp"
#include "classifier/css/syntax.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/name_table.hpp"

namespace nearword::css {
namespace {

constexpr auto named_colours = name_table<std::uint32_t>({
#include "classifier/css/colours.inc"
});

using Components = std::array<Length, 4>;

std::uint8_t channel(float share) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(share, 0.F, 1.F) * 255));
}

std::optional<Components> components_of(std::string_view arguments) {
    Components components{{{}, {}, {}, {.pixels = 1}}};
    for (std::size_t index = 0; index < components.size(); ++index) {
        const std::string_view word = take_word(arguments);
        if (word.empty() && index == 3) break;
        const auto component = equal_ignoring_case(word, "none") ? Length{} : parse_length(word);
        if (!component) return std::nullopt;
        components[index] = *component;
    }
    return components;
}

Colour from_hue(float hue, float saturation, float lightness, std::uint8_t alpha) {
    const float chroma = saturation * std::min(lightness, 1 - lightness);
    const auto at = [&](float offset) {
        const float sector = std::fmod(std::fmod(offset + hue / 30, 12.F) + 12, 12.F);
        return channel(lightness -
                       chroma * std::clamp(std::min(sector - 3, 9 - sector), -1.F, 1.F));
    };
    return {at(0), at(8), at(4), alpha};
}

std::optional<Colour> from_function(Function function) {
    auto& [name, arguments] = function;
    if (equal_ignoring_case(name, "light-dark")) return parse_colour(take_word(arguments));
    const bool in_named_space = equal_ignoring_case(name, "color");
    if (in_named_space) take_word(arguments);
    if (equal_ignoring_case(name, "color-mix") ||
        starts_ignoring_case(trimmed(arguments), "from")) {
        return transparent;
    }
    const auto components = components_of(arguments);
    if (!components) return std::nullopt;
    const auto part = [&](std::size_t index, float whole) {
        return (*components)[index].pixels / whole + (*components)[index].share;
    };
    const std::uint8_t alpha = channel(part(3, 1));
    if (in_named_space || is_any_of(name, {"rgb", "rgba"})) {
        const float whole = in_named_space ? 1 : 255;
        return Colour{channel(part(0, whole)), channel(part(1, whole)), channel(part(2, whole)),
                      alpha};
    }
    if (is_any_of(name, {"hsl", "hsla"}))
        return from_hue(part(0, 1), part(1, 100), part(2, 100), alpha);
    // Of the others, the lightness alone is enough to tell what can be read.
    if (is_any_of(name, {"hwb"}))
        return from_hue(0, 0, (1 + part(1, 100) - part(2, 100)) / 2, alpha);
    if (is_any_of(name, {"lab", "lch"})) return from_hue(0, 0, part(0, 100), alpha);
    if (is_any_of(name, {"oklab", "oklch"})) return from_hue(0, 0, part(0, 1), alpha);
    return std::nullopt;
}

}  // namespace

std::optional<Colour> parse_hex_digits(std::string_view digits) {
    const std::size_t width = digits.size() > 4 ? 2 : 1;
    if (digits.size() != 3 * width && digits.size() != 4 * width) return std::nullopt;
    std::array<std::uint8_t, 4> channels{0, 0, 0, UINT8_MAX};
    for (std::size_t index = 0; index * width < digits.size(); ++index) {
        const int high = hex_value(digits[index * width]);
        const int low = hex_value(digits[index * width + width - 1]);
        if (high < 0 || low < 0) return std::nullopt;
        channels[index] = static_cast<std::uint8_t>(high * 16 + low);
    }
    return std::bit_cast<Colour>(channels);
}

std::optional<Colour> parse_colour(std::string_view word) {
    constexpr std::size_t max_function_bytes = 200;  // light-dark() can hold itself
    if (word.starts_with('#')) return parse_hex_digits(word.substr(1));
    if (word.ends_with(')')) {
        const Function function = as_function(word);
        if (word.size() > max_function_bytes && is_any_of(function.name, {"light-dark"}))
            return transparent;
        return from_function(function);
    }
    if (const std::uint32_t* rgb = named_colours.find(word)) return opaque(*rgb);
    return equal_ignoring_case(word, "transparent") ? std::optional(transparent) : std::nullopt;
}

// The "rules for parsing a legacy colour value" of the HTML standard.
std::optional<Colour> parse_attribute_colour(std::string_view value) {
    value = trimmed(value).substr(0, 128);
    if (value.empty() || equal_ignoring_case(value, "transparent")) return std::nullopt;
    if (value.front() != '#' || value.size() == 4 || value.size() == 7) {
        if (const auto colour = value.ends_with(')') ? std::nullopt : parse_colour(value))
            return colour;
    }
    std::string digits(value.substr(value.front() == '#' ? 1 : 0));
    std::ranges::replace_if(
        digits, [](char c) { return hex_value(c) < 0; }, '0');
    const std::size_t width = std::max<std::size_t>(1, (digits.size() + 2) / 3);
    digits.resize(3 * width, '0');
    std::size_t start = width - std::min<std::size_t>(width, 8);
    while (width - start > 2 && digits[start] == '0' && digits[width + start] == '0' &&
           digits[2 * width + start] == '0') {
        ++start;
    }
    const auto part = [&](std::size_t index) {
        const int first = hex_value(digits[index * width + start]);
        return static_cast<std::uint8_t>(
            width == 1 ? first : first * 16 + hex_value(digits[index * width + start + 1]));
    };
    return Colour{part(0), part(1), part(2), UINT8_MAX};
}

Colour painted_over(Colour top, Colour bottom, float opacity) {
    const int cover = static_cast<int>(opacity * static_cast<float>(top.alpha));
    if (cover == UINT8_MAX) return top;
    const auto mixed = [&](int upper, int lower) {
        return static_cast<std::uint8_t>((upper * cover + lower * (255 - cover)) / 255);
    };
    return {mixed(top.red, bottom.red), mixed(top.green, bottom.green),
            mixed(top.blue, bottom.blue), UINT8_MAX};
}

int contrast(Colour one, Colour other) {
    // The eye is most sensitive to green and least to blue (ITU-R BT.601).
    return (30 * std::abs(one.red - other.red) + 59 * std::abs(one.green - other.green) +
            11 * std::abs(one.blue - other.blue)) /
           100;
}

}  // namespace nearword::css
