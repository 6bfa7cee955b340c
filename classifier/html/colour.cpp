#include "classifier/html/colour.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "classifier/text/ascii.hpp"
#include "classifier/text/encodings.hpp"

namespace nearword::html {
namespace {

// The basic colours, and the names that pass for white.
constexpr auto named_colours = std::to_array<std::pair<std::string_view, Colour>>({
    {"white", 0xFFFFFF},      {"black", 0x000000},       {"transparent", transparent},
    {"none", transparent},    {"red", 0xFF0000},         {"inherit", inherited_colour},
    {"blue", 0x0000FF},       {"green", 0x008000},       {"yellow", 0xFFFF00},
    {"gray", 0x808080},       {"grey", 0x808080},        {"silver", 0xC0C0C0},
    {"navy", 0x000080},       {"maroon", 0x800000},      {"purple", 0x800080},
    {"teal", 0x008080},       {"olive", 0x808000},       {"lime", 0x00FF00},
    {"aqua", 0x00FFFF},       {"fuchsia", 0xFF00FF},     {"orange", 0xFFA500},
    {"snow", 0xFFFAFA},       {"ivory", 0xFFFFF0},       {"ghostwhite", 0xF8F8FF},
    {"whitesmoke", 0xF5F5F5}, {"floralwhite", 0xFFFAF0}, {"mintcream", 0xF5FFFA},
});

Colour hex_colour(std::string_view digits) {
    if (digits.size() != 3 && digits.size() != 6) return unknown_colour;
    Colour colour = 0;
    for (const char c : digits) {
        const int digit = hex_value(c);
        if (digit < 0) return unknown_colour;
        colour = digits.size() == 3 ? colour << 8 | digit * 0x11 : colour << 4 | digit;
    }
    return colour;
}

// What follows "rgb(" or "rgba(".
Colour rgb_colour(std::string_view arguments) {
    std::array<float, 4> numbers{0, 0, 0, 1};
    const char* at = arguments.data();
    const char* const end = at + arguments.size();
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        while (at < end && (is_space(*at) || *at == ',' || *at == '/')) ++at;
        const auto [after, error] =
            std::from_chars(at, end, numbers[index], std::chars_format::fixed);
        if (error != std::errc() && index == 3) break;
        if (error != std::errc() || !(numbers[index] >= 0)) return unknown_colour;
        at = after;
    }
    if (numbers[3] < 0.9F) return numbers[3] < 0.05F ? transparent : unknown_colour;
    const auto channel = [&](int index) {
        return static_cast<Colour>(std::min(numbers[index], 255.F));
    };
    return channel(0) << 16 | channel(1) << 8 | channel(2);
}

}  // namespace

Colour parse_colour(std::string_view value) {
    value = trimmed(value);
    if (starts_ignoring_case(value, "rgb")) return rgb_colour(value.substr(value.find('(') + 1));
    value = {value.begin(), std::ranges::find_if(value, is_space)};
    if (value.starts_with('#')) return hex_colour(value.substr(1));
    for (const auto& [name, colour] : named_colours) {
        if (equal_ignoring_case(value, name)) return colour;
    }
    return hex_colour(value);  // old mail leaves out the '#'
}

bool blends_in(Colour text, Colour background) {
    constexpr int least_readable_difference = 32;  // summed over red, green and blue
    if (background < 0 || text == unknown_colour) return false;
    if (text == transparent) return true;
    int difference = 0;
    for (const int shift : {0, 8, 16}) {
        difference += std::abs((text >> shift & 0xFF) - (background >> shift & 0xFF));
    }
    return difference < least_readable_difference;
}

}  // namespace nearword::html
