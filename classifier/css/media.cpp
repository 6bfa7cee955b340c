#include "classifier/css/media.hpp"

#include <array>

#include "classifier/css/length.hpp"
#include "classifier/css/syntax.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::css {
namespace {

constexpr std::size_t max_query_bytes = 400;

struct Screen {
    float width;
    float height;
    float pixel_ratio = 1;
    bool dark = false;
};

// Ours, two more desktops, and then the others.
constexpr std::array screens{Screen{window_width, window_height}, Screen{800, 600},
                             Screen{1600, 900}, Screen{390, 840, 3},
                             Screen{window_width, window_height, 2, true}};
constexpr unsigned our_screen = 0b1;
constexpr unsigned desktops = 0b111;
constexpr unsigned all_screens = 0b11111;

// One bit for each screen.
struct Truth {
    unsigned certain;
    unsigned possible;

    Truth operator&(Truth other) const {
        return {certain & other.certain, possible & other.possible};
    }
    Truth operator|(Truth other) const {
        return {certain | other.certain, possible | other.possible};
    }
    Truth operator~() const { return {all_screens & ~possible, all_screens & ~certain}; }
};

constexpr Truth nowhere{0, 0};
constexpr Truth everywhere{all_screens, all_screens};
constexpr Truth unknown{0, all_screens};

template <class Test>
Truth where(Test test) {
    unsigned bits = 0;
    for (std::size_t index = 0; index < screens.size(); ++index) {
        bits |= test(screens[index]) ? 1U << index : 0;
    }
    return {bits, bits};
}

// "max-width: 600px"
Truth truth_of_feature(std::string_view value) {
    const std::string feature = lowered(trimmed(take_until(value, ':')));
    value = trimmed(value);
    if (feature == "prefers-color-scheme" && is_any_of(value, {"dark", "light"})) {
        return where([&](const Screen& screen) {
            return screen.dark == equal_ignoring_case(value, "dark");
        });
    }
    if (feature == "orientation" && is_any_of(value, {"portrait", "landscape"})) {
        return where([&](const Screen& screen) {
            return (screen.height > screen.width) == equal_ignoring_case(value, "portrait");
        });
    }
    float Screen::*measure = nullptr;
    if (feature.ends_with("-width")) measure = &Screen::width;
    if (feature.ends_with("-height")) measure = &Screen::height;
    if (feature.ends_with("-device-pixel-ratio")) measure = &Screen::pixel_ratio;
    const auto bound = parse_length(value);
    const bool is_least =
        is_any_of(feature, {"min-width", "min-height", "min-device-width", "min-device-height",
                            "-webkit-min-device-pixel-ratio"});
    const bool is_most =
        is_any_of(feature, {"max-width", "max-height", "max-device-width", "max-device-height",
                            "-webkit-max-device-pixel-ratio"});
    if (!bound || !(is_least || is_most)) return unknown;
    if (measure != &Screen::pixel_ratio && !bound->has_unit && bound->pixels != 0) return nowhere;
    return where([&](const Screen& screen) {
        return is_least ? screen.*measure >= bound->in_pixels()
                        : screen.*measure <= bound->in_pixels();
    });
}

// "width <= 600px"
Truth truth_of_range(std::string_view range, std::size_t sign) {
    const std::string prefix = range[sign] == '<' ? "max-" : "min-";
    std::string_view bound = range.substr(sign + 1);
    if (bound.starts_with('=')) bound.remove_prefix(1);
    return truth_of_feature(prefix + std::string(trimmed(range.substr(0, sign))) + ':' +
                            std::string(bound));
}

Truth truth_of_query(std::string_view query) {
    Truth truth = query.empty() ? nowhere : everywhere;
    bool negated = false;
    bool either = false;
    while (!(query = trimmed(query)).empty()) {
        Truth term = nowhere;  // "print", and types that no browser knows
        if (query.front() == '(') {
            const std::string_view inside = take_bracketed(query);
            const std::size_t sign = inside.find_first_of("<>");
            term = sign == std::string_view::npos ? truth_of_feature(inside)
                                                  : truth_of_range(inside, sign);
        } else {
            const std::string_view word = take_name(query);
            if (word.empty() || query.starts_with('(') || word.find('\\') != std::string_view::npos)
                return unknown;
            negated = negated || equal_ignoring_case(word, "not");
            either = either || equal_ignoring_case(word, "or");
            if (is_any_of(word, {"not", "or", "and", "only"})) continue;
            if (is_any_of(word, {"screen", "all"})) term = everywhere;
        }
        truth = either ? truth | term : truth & term;
    }
    return negated ? ~truth : truth;
}

}  // namespace

Reach reach_of_media(std::string_view queries) {
    if (queries.size() > max_query_bytes) return Reach::perhaps;
    Truth truth = trimmed(queries).empty() ? everywhere : nowhere;
    while (!queries.empty()) truth = truth | truth_of_query(take_piece(queries, ','));
    if ((truth.certain & desktops) == desktops) return Reach::always;
    if ((truth.possible & our_screen) != 0) return Reach::perhaps;
    return truth.possible != 0 ? Reach::elsewhere : Reach::never;
}

}  // namespace nearword::css
