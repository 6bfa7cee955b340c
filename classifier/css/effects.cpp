#include "classifier/css/effects.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "classifier/css/length.hpp"
#include "classifier/css/syntax.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::css {
namespace {

constexpr float usual_box = 600;  // pixels, for percentages of a box whose size we do not know

// The leading arguments that are lengths.
std::vector<Length> lengths_in(std::string_view arguments) {
    std::vector<Length> lengths;
    while (const auto length = parse_length(take_word(arguments))) lengths.push_back(*length);
    return lengths;
}

float in_box(const Length& length) { return length.in_pixels(usual_font_size, usual_box); }

float foreshortening(const Length& angle) {
    return std::abs(std::cos(angle.pixels * std::numbers::pi_v<float> / 180));
}

std::optional<Transform> one_transform(const Function& function) {
    const std::string name = lowered(function.name);
    const std::vector<Length> values = lengths_in(function.arguments);
    if (values.empty()) return std::nullopt;
    const Length& first = values.front();
    const Length& second = values[std::min<std::size_t>(1, values.size() - 1)];
    if (name == "translatez" || name == "scalez" || name == "perspective" || name == "rotate" ||
        name == "rotatez") {
        return Transform{};
    }
    if (name == "translatey") return Transform{.y = in_box(first)};
    if (name.starts_with("translate")) {
        return Transform{.x = in_box(first), .y = values.size() > 1 ? in_box(second) : 0};
    }
    if (name.starts_with("scale")) {
        return Transform{std::min(std::abs(first.as_factor()), std::abs(second.as_factor()))};
    }
    if (name.starts_with("rotate")) return Transform{foreshortening(values.back())};
    if (name.starts_with("skew")) return Transform{foreshortening(first) * foreshortening(second)};
    if (name == "matrix" && values.size() == 6) {
        const auto at = [&](std::size_t index) { return values[index].pixels; };
        const float longest = std::max({std::hypot(at(0), at(1)), std::hypot(at(2), at(3)), 1e-6F});
        return Transform{std::abs(at(0) * at(3) - at(1) * at(2)) / longest, at(4), at(5)};
    }
    return name == "matrix3d" ? std::optional(Transform{0}) : std::nullopt;
}

// The share of the box within a polygon, by the shoelace formula.
float share_within(const std::vector<Length>& corners) {
    const std::size_t count = corners.size() / 2 * 2;
    const auto at = [&](std::size_t index) { return in_box(corners[index % count]) / usual_box; };
    const auto inside = [&](std::size_t index) { return std::clamp(at(index), 0.F, 1.F); };
    float twice = 0;
    for (std::size_t x = 0; x < count; x += 2) {
        twice += inside(x) * inside(x + 3) - inside(x + 2) * inside(x + 1);
    }
    return std::abs(twice) / 2;
}

}  // namespace

std::optional<Transform> parse_transform(std::string_view value) {
    Transform whole;
    if (equal_ignoring_case(value, "none")) return whole;
    for (std::string_view word; !(word = take_word(value)).empty();) {
        const auto step = one_transform(as_function(word));
        if (!step) return std::nullopt;
        whole = {std::min(whole.scale * step->scale, 1e3F), whole.x + step->x, whole.y + step->y};
    }
    return whole;
}

std::optional<float> parse_filter(std::string_view value) {
    float opacity = 1;
    if (equal_ignoring_case(value, "none")) return opacity;
    for (std::string_view word; !(word = take_word(value)).empty();) {
        const auto [name, arguments] = as_function(word);
        const float amount =
            parse_length(trimmed(arguments)).value_or(pixels(1)).in_pixels(usual_font_size, 1);
        if (is_any_of(name, {"opacity", "contrast"})) {
            opacity *= std::clamp(amount, 0.F, 1.F);
        } else if (is_any_of(name, {"blur", "brightness"})) {
            if (amount > 2) opacity = 0;
        } else if (is_any_of(name, {"invert", "url"})) {
            if (amount > 0.4F) opacity = 0;
        } else if (!is_any_of(name,
                              {"drop-shadow", "grayscale", "sepia", "saturate", "hue-rotate"})) {
            return std::nullopt;
        }
    }
    return opacity;
}

std::optional<bool> parse_clip(std::string_view value) {
    if (is_any_of(value, {"none", "auto", "border-box", "padding-box", "content-box"}))
        return false;
    const auto [name, arguments] = as_function(take_word(value));
    const std::vector<Length> values = lengths_in(arguments);
    if (is_any_of(name, {"inset"})) {
        return std::ranges::any_of(values,
                                   [](const Length& edge) { return in_box(edge) > usual_box / 8; });
    }
    if (is_any_of(name, {"rect"}) && values.size() == 4) {
        return std::min(in_box(values[2]) - in_box(values[0]),
                        in_box(values[1]) - in_box(values[3])) < usual_box / 8;
    }
    if (is_any_of(name, {"circle", "ellipse"})) {
        return std::ranges::any_of(
            values, [](const Length& radius) { return in_box(radius) < usual_box / 3; });
    }
    if (is_any_of(name, {"polygon"})) return share_within(values) < 0.5F;
    return name.empty() ? std::nullopt : std::optional(true);
}

}  // namespace nearword::css
