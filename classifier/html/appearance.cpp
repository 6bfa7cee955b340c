#include "classifier/html/appearance.hpp"

#include <algorithm>
#include <cmath>

namespace nearword::html {
namespace {

using css::Display;
using css::Style;
using enum css::Property;

// Below the first of each pair text is hidden, and below the second it is doubtful.
constexpr float least_font_size = 5;
constexpr float clear_font_size = 8;
constexpr float least_contrast = 20;  // #ececec on white has 19
constexpr float clear_contrast = 48;

// Offsets in pixels.
constexpr float off_page = -500;
constexpr float out_of_window = 750;
constexpr float out_of_reach = 3000;
constexpr float least_scrolling_box = 60;

float length_of(const Style& style, css::Property property, const Appearance& look, float whole,
                float otherwise = 0) {
    if (!style.has(property)) return otherwise;
    const css::Length& length = style[property].length;
    if (whole != unbounded) return length.in_pixels(look.font_size, whole);
    return length.share == 0 ? length.in_pixels(look.font_size, 0) : otherwise;
}

bool is_box(Display display) {
    return display != Display::inline_text && display != Display::contents;
}

bool is_of_table(Display display) {
    return display == Display::table || display == Display::table_part || display == Display::cell;
}

void apply_font(Appearance& look, const Style& style) {
    constexpr float largest = 1e4F;
    if (style.resets(font_size)) look.font_size = css::usual_font_size;
    look.font_size =
        std::clamp(length_of(style, font_size, look, look.font_size, look.font_size), 0.F, largest);
    if (style.has(line_height)) {
        const bool is_factor = !style[line_height].length.has_unit;
        look.line_ems = is_factor ? style.factor(line_height) : 0;
        look.line_pixels = is_factor ? 0 : length_of(style, line_height, look, look.font_size);
    } else if (style.resets(line_height)) {
        look.line_ems = Appearance{}.line_ems;
    }
    look.letter_spacing = length_of(style, letter_spacing, look, 0,
                                    style.resets(letter_spacing) ? 0 : look.letter_spacing);
    look.indent = length_of(style, text_indent, look, look.across.size,
                            style.resets(text_indent) ? 0 : look.indent);
    look.no_wrap = style.keyword(no_wrap, look.no_wrap);
    look.right_to_left = style.keyword(right_to_left, look.right_to_left);
    if (style.is(overrides_direction)) look.reversed = look.right_to_left;
}

void apply_colours(Appearance& look, const Style& style) {
    if (style.has(colour)) look.colour = style[colour].colour;
    if (style.resets(colour)) look.colour = Appearance{}.colour;
    if (style.has(fill_colour)) look.fill = style[fill_colour].colour;
    look.has_fill = style.has(fill_colour) || (look.has_fill && !style.resets(fill_colour));
    if (style.is(picture_fills_text)) {
        look.has_fill = look.doubted = true;
        look.fill = look.background == Appearance{}.background ? Appearance{}.colour
                                                               : Appearance{}.background;
        return;
    }
    if (style.has(background)) {
        const css::Colour paint =
            style[background].keyword != 0 ? look.colour : style[background].colour;
        look.background = css::painted_over(paint, look.background);
        look.over_picture = look.over_picture && paint.alpha < UINT8_MAX;
    }
    look.over_picture = look.over_picture || style.is(has_picture);
}

void apply_effects(Appearance& look, const Style& style, Display shape, css::Position place) {
    look.invisible = style.keyword(invisible, look.invisible);
    look.opacity *= std::clamp(style.factor(opacity), 0.F, 1.F) * style.factor(filter);
    if (style.factor(zoom) > 0) look.scale *= style.factor(zoom);
    if (is_box(shape))
        look.scale *= style.factor(transform_scale) * style.factor(scale) * style.factor(rotate);
    look.scale = std::min(look.scale, 100.F);
    look.concealed = look.concealed || style.is(clipped_by_path) || style.is(masked) ||
                     style.is(blended) || (style.is(content_hidden) && is_box(shape)) ||
                     (style.is(clipped_by_rectangle) && place == css::Position::absolute) ||
                     (style.is(behind) && place == css::Position::absolute);
    look.doubted = look.doubted || style.is(animated) || style.is(hidden_in_outlook) ||
                   style.is(behind) || style.ever_undisplayed();
}

struct Axis {
    Extent Appearance::*extent;
    css::Property size, least, most, overflow, start, end, margin, padding, far_padding, transform,
        translate;
};

constexpr Axis horizontal{&Appearance::across, width,         min_width,   max_width,
                          overflow_x,          left,          right,       margin_left,
                          padding_left,        padding_right, transform_x, translate_x};
constexpr Axis vertical{
    &Appearance::down, height,      min_height,     max_height,  overflow_y, top, bottom,
    margin_top,        padding_top, padding_bottom, transform_y, translate_y};

// Returns whether the box clips along this axis.
template <const Axis& Along>
bool apply_box(Appearance& look, const Style& style, Display shape, css::Position place) {
    constexpr bool is_across = &Along == &horizontal;
    Extent& extent = look.*Along.extent;
    const float outer = extent.size;
    const auto length = [&](css::Property property, float otherwise = 0) {
        return length_of(style, property, look, outer, otherwise);
    };
    if (place != css::Position::in_place) {
        const float whole = std::min(outer, css::window_width);
        extent.offset +=
            length_of(style, Along.start, look, whole, -length_of(style, Along.end, look, whole));
    }
    if (!is_box(shape) && !is_across) return false;
    const bool has_margins = shape != Display::cell && shape != Display::table_part;
    if (has_margins) extent.offset += length_of(style, Along.margin, look, look.across.size);
    if (!is_box(shape)) return false;
    extent.offset += length(Along.transform) + length(Along.translate);

    // A table grows with its content, whatever size it is given.
    const float natural = is_across ? outer : style.is(contained) ? 0 : unbounded;
    const float wanted = is_of_table(shape) ? natural : length(Along.size, natural);
    const float most = is_of_table(shape) ? unbounded : length(Along.most, unbounded);
    extent.size = std::max({std::min(wanted, most), length(Along.least), 0.F});

    const float padding = length_of(style, Along.padding, look, look.across.size);
    const auto overflow = std::max(
        style.keyword(Along.overflow, css::Overflow::visible),
        std::min(css::Overflow::scrolls,
                 style.keyword(is_across ? overflow_y : overflow_x, css::Overflow::visible)));
    const bool clips = !is_of_table(shape) &&
                       (overflow == css::Overflow::hidden ||
                        (overflow == css::Overflow::scrolls && extent.size < least_scrolling_box));
    if (clips) {
        const float own =
            padding + extent.size + length_of(style, Along.far_padding, look, look.across.size);
        extent.clip_size = std::min(extent.room(), own);
        extent.clip_start = extent.offset;
    }
    extent.offset += padding;
    if (is_of_table(shape) && style.is(Along.overflow) &&
        std::min(length(Along.size, unbounded), length(Along.most, unbounded)) < least_font_size) {
        look.doubted = true;
    }
    return clips;
}

void apply_layout(Appearance& look, const Style& style, Display shape, css::Position place,
                  double ink) {
    const bool clips_across = apply_box<horizontal>(look, style, shape, place);
    const bool clips_down = apply_box<vertical>(look, style, shape, place);
    const float line = 1.2F * look.font_size;
    if (clips_across && style.is(no_wrap)) {
        look.last_ink = std::min(look.last_ink, ink + look.across.room() * line);
    } else if (clips_down && look.down.room() != unbounded) {
        const float breadth = std::max(line, std::min(look.across.room(), look.across.size));
        look.last_ink = std::min(look.last_ink, ink + breadth * std::max(look.down.room(), line));
    }
    // Content that is out of the flow gives a box no height.
    look.concealed =
        look.concealed || (place == css::Position::absolute && look.in_clip_without_height);
    const bool has_height = look.down.size != unbounded || style.has(min_height);
    if (clips_down || has_height)
        look.in_clip_without_height = !has_height && !style.has_any(padding_top, padding_left);
    if (place != css::Position::absolute) return;
    // With nothing to anchor it, the offset is from the corner of the page.
    const bool above = style.has(top) && look.down.offset <= -line;
    const bool beside = look.across.offset <= -look.across.size && look.across.offset < 0;
    look.concealed = look.concealed || (!look.anchored && (above || beside));
    const bool paints = style.has(background) && style[background].colour.alpha == UINT8_MAX;
    look.over_picture = look.over_picture || !paints;  // anything may lie below
    look.covers_page =
        look.covers_page ||
        (paints && (style.has(height) || style.has(min_height) || style.has(bottom)));
}

Gap gap_of(const Appearance& look, const Style& style, Display shape) {
    if (look.removed || (look.out_of_flow && look.sight == Sight::hidden)) return Gap::none;
    if (shape == Display::cell) return Gap::space;
    if (is_box(shape) && shape != Display::inline_box) return Gap::line;
    if (!style.has_any(width, padding_left)) return Gap::none;
    const auto is_wide = [&](css::Property property) {
        return length_of(style, property, look, look.across.size) >= 3;
    };
    const bool spaced = is_wide(margin_left) || is_wide(margin_right) || is_wide(padding_left) ||
                        is_wide(padding_right) ||
                        (shape == Display::inline_box && (is_wide(width) || is_wide(min_width)));
    return spaced ? Gap::space : Gap::none;
}

Sight sight_by(float value, float least, float clear) {
    return value >= clear ? Sight::shown : value >= least ? Sight::doubtful : Sight::hidden;
}

Sight sight_of_colour(const Appearance& look) {
    const css::Colour ink = look.has_fill ? look.fill : look.colour;
    const auto stands_out = static_cast<float>(
        css::contrast(css::painted_over(ink, look.background, look.opacity), look.background));
    const Sight plain = sight_by(stands_out, least_contrast, clear_contrast);
    // The picture may make it readable, but many clients load none.
    const bool has_body = look.opacity * static_cast<float>(ink.alpha) >= clear_contrast;
    return look.over_picture && has_body ? std::min(plain, Sight::doubtful) : plain;
}

Sight sight_of_place(const Appearance& look) {
    if (look.in_clip_without_height && look.lines_overlap()) return Sight::hidden;
    Extent across = look.across;
    across.offset += look.indent_of_line;
    if (across.room() < 0.6F * look.font_size || look.down.room() < 0.45F * look.font_size ||
        std::min(across.offset, look.down.offset) <= off_page) {
        return Sight::hidden;
    }
    return sight_by(-std::max(across.offset, look.down.offset), -out_of_reach, -out_of_window);
}

Sight sight_of(const Appearance& look) {
    if (look.is_gone() || look.invisible || look.withheld ||
        look.letter_spacing < -0.3F * look.font_size) {
        return Sight::hidden;
    }
    return std::max({look.doubted ? Sight::doubtful : Sight::shown,
                     sight_by(look.font_size * look.scale, least_font_size, clear_font_size),
                     sight_of_colour(look), sight_of_place(look)});
}

}  // namespace

float Extent::room() const { return clip_size - std::abs(offset - clip_start); }

void Appearance::apply(const Style& style, Display natural, double ink) {
    const auto place = style.keyword(position, css::Position::in_place);
    const bool leaves_flow = place == css::Position::absolute || style.is(floats);
    Display shape = style.keyword(display, natural);
    removed = removed || shape == Display::none;
    aside = aside || (leaves_flow && shape == Display::inline_text && !makes_children_blocks);
    if ((leaves_flow || makes_children_blocks) &&
        (shape == Display::inline_text || shape == Display::inline_box)) {
        shape = Display::block;
    }
    makes_children_blocks = shape == Display::flex;
    out_of_flow = out_of_flow || place == css::Position::absolute;

    if (!style.empty()) {
        apply_font(*this, style);
        apply_colours(*this, style);
        apply_effects(*this, style, shape, place);
    }
    if (style.has_any(position, overflow_y) || style.has_any(width, padding_left)) {
        apply_layout(*this, style, shape, place, ink);
        anchored = anchored || place != css::Position::in_place;
    } else if (is_box(shape)) {
        down.size = unbounded;
    }
    const bool is_as_parent = style.empty() && sight == Sight::shown && indent_of_line == indent &&
                              !(removed || withheld || doubted);
    if (is_box(shape)) indent_of_line = indent;
    if (!is_as_parent) sight = sight_of(*this);
    gap = gap_of(*this, style, shape);
}

bool Appearance::takes_room() const {
    return !removed && !out_of_flow && !aside && !withheld &&
           font_size * scale >= least_font_size && across.clip_size >= least_font_size &&
           letter_spacing >= -0.3F * font_size;
}

}  // namespace nearword::html
