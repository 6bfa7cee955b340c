#include "classifier/css/declarations.hpp"

#include <cmath>

#include "classifier/css/effects.hpp"
#include "classifier/css/syntax.hpp"
#include "classifier/text/name_table.hpp"

namespace nearword::css {
namespace {

using enum Property;

// clang-format off
constexpr auto displays = name_table<Display>({
    {"none", Display::none}, {"table-column", Display::none}, {"table-column-group", Display::none},
    {"inline", Display::inline_text}, {"ruby", Display::inline_text}, {"contents", Display::contents},
    {"inline-block", Display::inline_box}, {"inline-table", Display::inline_box},
    {"block", Display::block}, {"list-item", Display::block}, {"flow-root", Display::block},
    {"flow", Display::block}, {"table-caption", Display::block},
    {"flex", Display::flex}, {"inline-flex", Display::flex}, {"-webkit-flex", Display::flex},
    {"grid", Display::flex}, {"inline-grid", Display::flex}, {"-webkit-box", Display::flex},
    {"table", Display::table}, {"table-cell", Display::cell}, {"table-row", Display::table_part},
    {"table-row-group", Display::table_part}, {"table-header-group", Display::table_part},
    {"table-footer-group", Display::table_part},
});
constexpr auto positions = name_table<Position>({
    {"static", Position::in_place}, {"relative", Position::relative}, {"sticky", Position::relative},
    {"absolute", Position::absolute}, {"fixed", Position::absolute},
});
constexpr auto overflows = name_table<Overflow>({
    {"visible", Overflow::visible}, {"hidden", Overflow::hidden}, {"clip", Overflow::hidden},
    {"auto", Overflow::scrolls}, {"scroll", Overflow::scrolls}, {"overlay", Overflow::scrolls},
});
constexpr auto font_sizes = name_table<Length>({
    {"xx-small", pixels(9)}, {"x-small", pixels(10)}, {"small", pixels(13)}, {"medium", pixels(16)},
    {"large", pixels(18)}, {"x-large", pixels(24)}, {"xx-large", pixels(32)},
    {"xxx-large", pixels(48)}, {"smaller", {0, 0.83F, 0, true}}, {"larger", {0, 1.2F, 0, true}},
});
// clang-format on

constexpr Property after(Property property, std::size_t steps) {
    return static_cast<Property>(static_cast<std::size_t>(property) + steps);
}

// One declaration. Each public function reads one kind of value.
class ValueReader {
public:
    std::string_view value;
    Property property;  // the first of those that the name sets
    bool important;
    Mode mode;
    std::vector<Declaration>& declarations;

    void add(Property target, const Value& given) const {
        declarations.push_back({given, target, important});
    }

    void display_keyword() const { keyword(displays, property, value); }
    void position_keyword() const { keyword(positions, property, value); }
    void overflow_keyword() const { keyword(overflows, property, value); }
    void both_overflows() const {
        std::string_view rest = value;
        const std::string_view first = take_word(rest);
        keyword(overflows, overflow_x, first);
        keyword(overflows, overflow_y, rest.empty() ? first : trimmed(rest));
    }

    void visibility() const { flag({"hidden", "collapse"}, {"visible"}); }
    void float_side() const { flag({"left", "right", "inline-start", "inline-end"}, {"none"}); }
    void content_visibility() const { flag({"hidden"}, {"visible", "auto"}); }
    void outlook_hiding() const { flag({"all"}, {"none"}); }
    void background_clip() const { flag({"text"}, {"border-box", "padding-box", "content-box"}); }
    void wrapping() const { flag({"nowrap"}, {"normal", "wrap", "pre", "pre-wrap", "pre-line"}); }
    void direction() const { flag({"rtl"}, {"ltr"}); }
    void bidi() const {
        flag({"bidi-override", "isolate-override"}, {"normal", "embed", "isolate"});
    }
    void unless_none() const { add_flag(property, !is_any_of(value, {"none", "normal"})); }
    void blend_mode() const {
        add_flag(property, !is_any_of(value, {"normal", "multiply", "darken"}));
    }
    void picture() const { add_flag(property, value.ends_with(')')); }
    void z_index() const { add_flag(property, value.starts_with('-')); }
    void clip() const {
        if (const auto cuts = parse_clip(value)) add_flag(property, *cuts);
    }
    void containment() const {
        for (std::string_view rest = value; !rest.empty();) {
            const std::string_view word = take_word(rest);
            if (is_any_of(word, {"size", "strict"})) add_flag(contained, true);
            if (!is_any_of(word, {"paint", "content", "strict"})) continue;
            keyword(overflows, overflow_x, "clip");
            keyword(overflows, overflow_y, "clip");
        }
    }

    void one_colour() const {
        const auto parsed = parse_colour(value);
        if (const auto found = !parsed && mode == Mode::quirks ? parse_hex_digits(value) : parsed) {
            add(property, {.colour = *found});
        } else if (equal_ignoring_case(value, "currentcolor")) {
            add_current_colour();
        }
    }

    void background_shorthand() const {
        if (equal_ignoring_case(value, "currentcolor")) return add_current_colour();
        std::optional<Colour> found;
        bool names_picture = false;
        for (std::string_view rest = value, word; !(word = take_word(rest)).empty();) {
            if (const auto parsed = parse_colour(word)) {
                found = parsed;
            } else if (word.ends_with(')')) {
                names_picture = true;
            }
        }
        if (!found && !names_picture && !is_any_of(value, {"none", "0", "0 0"})) return;
        add(background, {.colour = found.value_or(transparent)});
        add_flag(has_picture, names_picture);
    }

    void number() const {
        if (const auto parsed = parse_length(value)) add(property, {*parsed});
    }
    void filters() const {
        if (const auto left = parse_filter(value)) add(property, {pixels(*left)});
    }
    void transform() const {
        const auto parsed = parse_transform(value);
        if (!parsed) return;
        add(transform_scale, {pixels(parsed->scale)});
        add(transform_x, {pixels(parsed->x)});
        add(transform_y, {pixels(parsed->y)});
    }
    void scaling() const {
        if (const auto parsed = as_transform("scale", value))
            add(property, {pixels(parsed->scale)});
    }
    void rotation() const {
        std::string_view angle = value;
        if (take_word(angle) == value) return;  // within the plane of the page
        const auto parsed = as_transform("rotatex", value.substr(value.rfind(' ') + 1));
        if (parsed) add(property, {pixels(parsed->scale)});
    }
    void translation() const {
        const auto parsed = as_transform("translate", value);
        if (!parsed) return;
        add(translate_x, {pixels(parsed->x)});
        add(translate_y, {pixels(parsed->y)});
    }

    void offset() const {
        if (const auto parsed = length_or_auto(value)) add(property, *parsed);
    }
    void size() const {
        const auto parsed = length_or_auto(value);
        if (parsed && !is_negative(value)) add(property, *parsed);
    }
    void four_sides() const {
        std::array<Value, 4> sides;
        std::size_t given = 0;
        for (std::string_view rest = value; !rest.empty(); ++given) {
            const auto side = given < sides.size() ? length_or_auto(take_word(rest)) : std::nullopt;
            if (!side) return;
            sides[given] = *side;
        }
        for (std::size_t side = 0; side < sides.size(); ++side) {
            if (side >= given) sides[side] = sides[side == 3 ? 1 : 0];
            add(after(property, side), sides[side]);
        }
    }

    void font_size_value() const {
        if (const auto parsed = font_size_in(value)) add(font_size, {*parsed});
    }
    void line_height_value() const { add_line_height(value); }

    // "bold 12px/1.5 Arial": the size is the first length that is not a weight.
    void font_shorthand() const {
        for (std::string_view rest = value, word; !(word = take_word(rest)).empty();) {
            const auto parsed = font_size_in(word);
            if (!parsed || (!parsed->has_unit && parsed->pixels >= 100)) continue;
            const std::string_view spacing =
                trimmed(rest).starts_with('/') ? take_word(rest) : "normal";
            if (rest.empty()) return;  // it needs a family
            add(font_size, {*parsed});
            return add_line_height(spacing);
        }
    }

private:
    static bool is_negative(std::string_view word) {
        return word.starts_with('-') && parse_length(word).value_or(Length{}).in_pixels() < 0;
    }

    static std::optional<Transform> as_transform(std::string function, std::string_view arguments) {
        return parse_transform(function.append("(").append(arguments).append(")"));
    }

    void add_flag(Property target, bool on) const {
        add(target, {.keyword = static_cast<std::uint8_t>(on)});
    }

    void add_current_colour() const {
        add(property,
            property == background ? Value{.keyword = 1} : Value{.kind = Value::Kind::inherited});
    }

    void flag(std::initializer_list<std::string_view> on,
              std::initializer_list<std::string_view> off) const {
        const bool is_on = is_any_of(value, on);
        if (is_on || is_any_of(value, off)) add_flag(property, is_on);
    }

    void keyword(const auto& table, Property target, std::string_view word) const {
        if (const auto* found = table.find(word))
            add(target, {.keyword = static_cast<std::uint8_t>(*found)});
    }

    [[nodiscard]] std::optional<Length> length_in(std::string_view word) const {
        const auto parsed = parse_length(word);
        const bool lacks_unit = parsed && !parsed->has_unit && parsed->pixels != 0;
        return lacks_unit && mode == Mode::standard ? std::nullopt : parsed;
    }

    [[nodiscard]] std::optional<Value> length_or_auto(std::string_view word) const {
        if (const auto parsed = length_in(word)) return Value{*parsed};
        if (!is_any_of(word,
                       {"auto", "none", "normal", "fit-content", "max-content", "min-content"})) {
            return std::nullopt;
        }
        return Value{.kind = Value::Kind::initial};
    }

    [[nodiscard]] std::optional<Length> font_size_in(std::string_view word) const {
        if (const auto parsed = length_in(word)) return is_negative(word) ? std::nullopt : parsed;
        const Length* named = font_sizes.find(word);
        return named != nullptr ? std::optional(*named) : std::nullopt;
    }

    void add_line_height(std::string_view word) const {
        if (equal_ignoring_case(word, "normal"))
            return add(line_height, {.kind = Value::Kind::initial});
        const auto parsed = parse_length(word);
        if (parsed && !is_negative(word)) add(line_height, {*parsed});
    }
};

struct Syntax {
    Property property;
    void (ValueReader::*read)() const;
    std::size_t properties = 1;  // that follow each other from `property` on
};

using R = ValueReader;
// clang-format off
constexpr auto syntaxes = name_table<Syntax>({
    {"display", {display, &R::display_keyword}}, {"position", {position, &R::position_keyword}},
    {"overflow", {overflow_x, &R::both_overflows, 2}}, {"contain", {contained, &R::containment}},
    {"overflow-x", {overflow_x, &R::overflow_keyword}}, {"overflow-inline", {overflow_x, &R::overflow_keyword}},
    {"overflow-y", {overflow_y, &R::overflow_keyword}}, {"overflow-block", {overflow_y, &R::overflow_keyword}},
    {"visibility", {invisible, &R::visibility}}, {"float", {floats, &R::float_side}},
    {"content-visibility", {content_hidden, &R::content_visibility}},
    {"z-index", {behind, &R::z_index}}, {"mso-hide", {hidden_in_outlook, &R::outlook_hiding}},
    {"clip", {clipped_by_rectangle, &R::clip}}, {"clip-path", {clipped_by_path, &R::clip}},
    {"mask", {masked, &R::picture}}, {"mask-image", {masked, &R::picture}},
    {"mix-blend-mode", {blended, &R::blend_mode}},
    {"animation", {animated, &R::unless_none}}, {"animation-name", {animated, &R::unless_none}},
    {"white-space", {no_wrap, &R::wrapping}}, {"text-wrap", {no_wrap, &R::wrapping}},
    {"direction", {right_to_left, &R::direction}}, {"unicode-bidi", {overrides_direction, &R::bidi}},

    {"color", {colour, &R::one_colour}}, {"text-fill-color", {fill_colour, &R::one_colour}},
    {"background", {background, &R::background_shorthand}},
    {"background-color", {background, &R::one_colour}}, {"background-image", {has_picture, &R::picture}},
    {"background-clip", {picture_fills_text, &R::background_clip}},

    {"opacity", {opacity, &R::number}}, {"filter", {filter, &R::filters}}, {"zoom", {zoom, &R::number}},
    {"transform", {transform_scale, &R::transform}}, {"scale", {scale, &R::scaling}},
    {"rotate", {rotate, &R::rotation}}, {"translate", {translate_x, &R::translation, 2}},

    {"font", {font_size, &R::font_shorthand, 2}}, {"font-size", {font_size, &R::font_size_value}},
    {"line-height", {line_height, &R::line_height_value}},
    {"letter-spacing", {letter_spacing, &R::offset}}, {"text-indent", {text_indent, &R::offset}},
    {"width", {width, &R::size}}, {"min-width", {min_width, &R::size}}, {"max-width", {max_width, &R::size}},
    {"height", {height, &R::size}}, {"min-height", {min_height, &R::size}}, {"max-height", {max_height, &R::size}},
    {"inline-size", {width, &R::size}}, {"max-inline-size", {max_width, &R::size}},
    {"block-size", {height, &R::size}}, {"max-block-size", {max_height, &R::size}},

    {"inset", {top, &R::four_sides, 4}}, {"top", {top, &R::offset}}, {"right", {right, &R::offset}},
    {"bottom", {bottom, &R::offset}}, {"left", {left, &R::offset}},
    {"inset-inline-start", {left, &R::offset}}, {"inset-block-start", {top, &R::offset}},
    {"margin", {margin_top, &R::four_sides, 4}}, {"margin-top", {margin_top, &R::offset}},
    {"margin-right", {margin_right, &R::offset}}, {"margin-left", {margin_left, &R::offset}},
    {"margin-inline-start", {margin_left, &R::offset}}, {"margin-block-start", {margin_top, &R::offset}},
    {"padding", {padding_top, &R::four_sides, 4}}, {"padding-top", {padding_top, &R::size}},
    {"padding-right", {padding_right, &R::size}}, {"padding-bottom", {padding_bottom, &R::size}},
    {"padding-left", {padding_left, &R::size}},
});
// clang-format on

std::optional<Value::Kind> global_keyword(std::string_view value) {
    if (!is_letter(value.front())) return std::nullopt;
    if (equal_ignoring_case(value, "initial")) return Value::Kind::initial;
    if (is_any_of(value, {"inherit", "unset", "revert"})) return Value::Kind::inherited;
    return std::nullopt;
}

const Syntax* syntax_of(std::string_view name) {
    constexpr std::string_view prefix = "-webkit-";
    if (name.starts_with('-') && starts_ignoring_case(name, prefix)) {
        // Only these have such a twin; "-webkit-display" must not undo "display".
        name.remove_prefix(prefix.size());
        if (!is_any_of(name, {"transform", "filter", "clip-path", "mask", "mask-image", "opacity",
                              "animation", "text-fill-color", "background-clip"})) {
            return nullptr;
        }
    }
    return syntaxes.find(name);
}

void parse_plain_declaration(std::string_view name, std::string_view value, Mode mode,
                             std::vector<Declaration>& declarations) {
    const Syntax* const syntax = syntax_of(trimmed(name));
    if (syntax == nullptr) return;
    constexpr std::string_view mark = "important";
    value = trimmed(value);
    const bool important = value.size() > mark.size() &&
                           equal_ignoring_case(value.substr(value.size() - mark.size()), mark);
    if (important) {
        value = trimmed(value.substr(0, value.size() - mark.size()));
        if (!value.ends_with('!')) return;
        value = trimmed(value.substr(0, value.size() - 1));
    }
    if (value.empty()) return;
    const ValueReader reader{value, syntax->property, important, mode, declarations};
    const auto kind = global_keyword(value);
    if (!kind) return (reader.*syntax->read)();
    for (std::size_t step = 0; step < syntax->properties; ++step) {
        reader.add(after(syntax->property, step), {.kind = *kind});
    }
}

}  // namespace

void parse_declaration(std::string_view name, std::string_view value, Mode mode,
                       std::vector<Declaration>& declarations) {
    parse_plain_declaration(unescaped(trimmed(name)), unescaped(value), mode, declarations);
}

void parse_declarations(std::string_view css, Mode mode, std::vector<Declaration>& declarations) {
    const bool has_escapes = css.find('\\') != std::string_view::npos;
    while (!css.empty()) {
        std::string_view value = take_piece(css, ';');
        const std::string_view name = take_until(value, ':');
        (has_escapes ? parse_declaration : parse_plain_declaration)(name, value, mode,
                                                                    declarations);
    }
}

}  // namespace nearword::css
