// How an element's text looks and where it lies, from its style and its parent's appearance.
//
// There is no real layout: offsets add up, and a box that clips has room for a certain area of
// text.
#pragma once

#include <cstdint>
#include <limits>

#include "classifier/css/style.hpp"

namespace nearword::html {

enum class Sight : std::uint8_t {
    shown,
    doubtful,  // shown in our window, but faint, far away, or hidden from some readers
    hidden,
};

// What the start and the end of an element put between words.
enum class Gap : std::uint8_t { none, space, line };

inline constexpr float unbounded = std::numeric_limits<float>::infinity();

// Along one axis, in pixels.
struct Extent {
    float offset = 0;  // from where the text would be without margins and positions
    float size = unbounded;
    float clip_start = 0;
    float clip_size = unbounded;

    [[nodiscard]] float room() const;
};

struct Appearance {
    Extent across{.size = css::window_width};
    Extent down;
    float font_size = css::usual_font_size;
    float scale = 1;
    float opacity = 1;
    float line_pixels = 0;  // the line height is the sum of these two
    float line_ems = 1.2F;
    float letter_spacing = 0;
    float indent = 0;
    float indent_of_line = 0;     // that of the enclosing block
    double last_ink = unbounded;  // once TextFlow::ink() reaches it, this box is full

    css::Colour colour = css::opaque(0x000000);
    css::Colour fill{};
    css::Colour background = css::opaque(0xFFFFFF);

    // No descendant can undo these.
    bool removed : 1 = false;    // it takes no room
    bool concealed : 1 = false;  // it does
    bool doubted : 1 = false;
    bool out_of_flow : 1 = false;
    bool aside : 1 = false;     // taken out of the middle of a line
    bool anchored : 1 = false;  // within a positioned element
    bool covers_page : 1 = false;
    // One can undo these.
    bool invisible : 1 = false;
    bool withheld : 1 = false;  // as by a closed <details>
    bool has_fill : 1 = false;
    bool over_picture : 1 = false;
    bool right_to_left : 1 = false;
    bool reversed : 1 = false;
    bool in_clip_without_height : 1 = false;
    bool no_wrap : 1 = false;
    bool makes_children_blocks : 1 = false;

    Gap gap = Gap::none;
    Sight sight = Sight::shown;

    // Turns a copy of the parent's appearance into the child's. `ink` is the area of the text so
    // far.
    void apply(const css::Style& style, css::Display natural, double ink);

    // Whether even hidden text parts the words on either side.
    [[nodiscard]] bool takes_room() const;
    [[nodiscard]] bool is_gone() const { return removed || concealed; }
    [[nodiscard]] bool hides_everything() const {  // pictures too
        return is_gone() || opacity == 0 || across.room() <= 0 || down.room() <= 0;
    }
    [[nodiscard]] bool lines_overlap() const {
        return line_pixels + line_ems * font_size < font_size / 3;
    }
    [[nodiscard]] float ink_of_a_letter() const { return font_size * font_size / 2; }
};

}  // namespace nearword::html
