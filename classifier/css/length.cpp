#include "classifier/css/length.hpp"

#include <cmath>

#include "classifier/css/syntax.hpp"
#include "classifier/text/name_table.hpp"

namespace nearword::css {
namespace {

constexpr int max_depth = 8;  // of brackets; a deeper value counts as zero, which hides
constexpr float largest = 1e7F;

constexpr Length ems(float count) { return {0, count, 0, true}; }
constexpr Length plain(float number) { return {number, 0, 0, false}; }

// clang-format off
constexpr auto units = name_table<Length>({
    {"px", pixels(1)}, {"pt", pixels(4.F / 3)}, {"pc", pixels(16)}, {"in", pixels(96)},
    {"cm", pixels(37.8F)}, {"mm", pixels(3.78F)}, {"q", pixels(0.945F)}, {"%", {0, 0, 0.01F, true}},
    {"em", ems(1)}, {"ex", ems(0.5F)}, {"ch", ems(0.5F)}, {"ic", ems(1)}, {"cap", ems(0.7F)},
    {"lh", ems(1.2F)}, {"rem", pixels(16)}, {"rex", pixels(8)}, {"rch", pixels(8)},
    {"ric", pixels(16)}, {"rcap", pixels(11)}, {"rlh", pixels(19)},
    {"deg", plain(1)}, {"turn", plain(360)}, {"rad", plain(57.296F)}, {"grad", plain(0.9F)},
});
// clang-format on

Length scaled(const Length& length, float factor) {
    const auto part = [&](float value) { return std::clamp(value * factor, -largest, largest); };
    return {part(length.pixels), part(length.ems), part(length.share), length.has_unit};
}

std::optional<Length> unit_named(std::string_view name) {
    if (const Length* unit = units.find(name)) return *unit;
    // The units of the window, as in "vw", "dvh" and "cqmin".
    for (const std::string_view prefix : {"v", "sv", "lv", "dv", "cq"}) {
        if (!starts_ignoring_case(name, prefix)) continue;
        const std::string_view side = name.substr(prefix.size());
        if (is_any_of(side, {"w", "i", "max"})) return pixels(window_width / 100);
        if (is_any_of(side, {"h", "b", "min"})) return pixels(window_height / 100);
    }
    return std::nullopt;
}

bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    return negative;
}

float take_digits(std::string_view& text) {
    float number = 0;
    for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
        number = std::min(1e30F, number * 10 + static_cast<float>(text.front() - '0'));
    }
    return number;
}

std::optional<float> take_number(std::string_view& text) {
    const bool negative = take_sign(text);
    const std::size_t size = text.size();
    float number = take_digits(text);
    if (text.size() > 1 && text[0] == '.' && is_digit(text[1])) {
        float worth = 0.1F;
        for (text.remove_prefix(1); !text.empty() && is_digit(text.front()); worth /= 10) {
            number += worth * static_cast<float>(text.front() - '0');
            text.remove_prefix(1);
        }
    }
    if (text.size() == size) return std::nullopt;
    if (text.size() > 1 && to_lower(text[0]) == 'e' && !is_letter(text[1])) {
        text.remove_prefix(1);
        const float sign = take_sign(text) ? -1 : 1;
        number *= std::pow(10.F, sign * std::min(take_digits(text), 30.F));
    }
    return std::min(number, largest) * (negative ? -1.F : 1.F);
}

std::optional<Length> take_quantity(std::string_view& text) {
    const auto number = take_number(text);
    if (!number) return std::nullopt;
    std::size_t end = text.starts_with('%') ? 1 : 0;
    while (end < text.size() && is_letter(text[end])) ++end;
    const std::string_view name = text.substr(0, end);
    text.remove_prefix(end);
    if (name.empty()) return plain(*number);
    if (name == "px") return pixels(*number);
    const auto unit = unit_named(name);
    return unit ? std::optional(scaled(*unit, *number)) : std::nullopt;
}

std::optional<Length> sum_of(std::string_view text, int depth);

std::optional<Length> extreme_of(std::string_view name, std::string_view arguments, int depth) {
    auto result = sum_of(take_piece(arguments, ','), depth);
    // clamp(low, value, high) is the greater of the first two, and then the lesser.
    bool wants_greater = !equal_ignoring_case(name, "min");
    while (result && !arguments.empty()) {
        const auto next = sum_of(take_piece(arguments, ','), depth);
        if (!next || (next->in_pixels() > result->in_pixels()) == wants_greater) result = next;
        if (equal_ignoring_case(name, "clamp")) wants_greater = false;
    }
    return result;
}

std::optional<Length> take_operand(std::string_view& text, int depth) {
    text = trimmed(text);
    std::string_view rest = text;
    const std::string_view name = take_name(rest);
    if (!rest.starts_with('(')) return take_quantity(text);
    const std::string_view arguments = take_bracketed(rest);
    text = rest;
    if (depth == max_depth) return pixels(0);
    if (is_any_of(name, {"", "calc", "-webkit-calc"})) return sum_of(arguments, depth + 1);
    if (is_any_of(name, {"min", "max", "clamp"})) return extreme_of(name, arguments, depth + 1);
    return pixels(0);  // mod(), sin() and the like have no use in mail but to hide a zero
}

std::optional<Length> take_product(std::string_view& text, int depth) {
    auto product = take_operand(text, depth);
    while (product && ((text = trimmed(text)).starts_with('*') || text.starts_with('/'))) {
        const bool divides = text.front() == '/';
        text.remove_prefix(1);
        auto factor = take_operand(text, depth);
        if (!factor || (factor->has_unit && (divides || product->has_unit))) return std::nullopt;
        if (factor->has_unit) std::swap(product, factor);
        product = scaled(
            *product, divides ? std::clamp(1 / factor->pixels, -largest, largest) : factor->pixels);
    }
    return product;
}

std::optional<Length> sum_of(std::string_view text, int depth) {
    auto sum = take_product(text, depth);
    while (sum && !text.empty()) {
        if (text.front() != '+' && text.front() != '-') return std::nullopt;
        const float sign = take_sign(text) ? -1 : 1;
        const auto term = take_product(text, depth);
        if (!term || term->has_unit != sum->has_unit) return std::nullopt;
        sum->pixels += sign * term->pixels;
        sum->ems += sign * term->ems;
        sum->share += sign * term->share;
    }
    return sum;
}

}  // namespace

std::optional<Length> parse_length(std::string_view word) {
    const auto length = word.ends_with(')') ? take_operand(word, 0) : take_quantity(word);
    return word.empty() ? length : std::nullopt;
}

}  // namespace nearword::css
