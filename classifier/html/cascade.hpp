// Gives an element its appearance: from the browser's defaults, old attributes such as bgcolor, the
// style sheet and its own style.
//
// A rule that only perhaps applies may hide text but never shows it. Once the budget is spent, all
// further elements count as hidden.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "classifier/css/variables.hpp"
#include "classifier/html/stylesheet.hpp"

namespace nearword::html {

class Cascade {
public:
    Cascade(const Stylesheet& sheet, css::Mode mode, Budget& budget)
        : sheet_(sheet), mode_(mode), budget_(budget) {}

    // For the element that has just been opened. `ink` is the area of the text so far.
    void style(OpenElements& elements, const Attributes* attributes, double ink);

private:
    void read_defaults(const OpenElements& elements);
    void read_presentation(const StartTag& start, const Attributes& attributes);
    void read_own_style(std::string_view text, std::size_t depth);
    void add_default(css::Property property, css::Value value);
    void add_colour(css::Property property, std::string_view attribute);
    std::string substituted(std::string_view declarations);
    std::string_view decoded(std::string_view attribute);

    // With the rules that always apply, and those others that `includes` accepts.
    template <class Filter>
    css::Style combined(Filter includes);

    const Stylesheet& sheet_;
    css::Mode mode_;
    Budget& budget_;
    css::Variables variables_;
    css::Colour link_colour_ = css::opaque(0x0000EE);
    std::deque<std::string> decoded_names_;

    // Mail repeats its style attributes, so the latest are kept as they were parsed.
    struct KnownStyle {
        std::string_view text;
        std::size_t start = 0;  // among known_declarations_
        std::size_t size = 0;
    };
    std::array<KnownStyle, 128> known_styles_;
    std::vector<css::Declaration> known_declarations_;

    // Of the current element; members only so that their memory is reused.
    std::vector<css::Declaration> defaults_;
    std::vector<Stylesheet::Match> matches_;
    std::span<const css::Declaration> own_;
};

}  // namespace nearword::html
