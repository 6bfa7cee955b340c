// CSS selectors, matched against an element as soon as it opens.
//
// What depends on later elements, such as :last-child, and what we do not know matches "perhaps".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/css/declarations.hpp"
#include "classifier/css/media.hpp"
#include "classifier/html/budget.hpp"
#include "classifier/html/open_elements.hpp"

namespace nearword::html {

struct Selector {
    struct Part {
        // clang-format off
        enum class Kind : std::uint8_t {
            descendant, child, next_sibling, later_sibling,
            tag_name, class_name, id, attribute, nth_child, nth_of_type, any_of, none_of, never, unknown,
        };
        // clang-format on
        Kind kind;
        TagId tag = unknown_tag;
        char relation = 0;  // of an attribute: '=', or what precedes that
        int step = 0;       // "2n+1" has step 2 and start 1
        int start = 0;
        std::string name;
        std::string value;
        std::vector<Selector> choices;

        [[nodiscard]] bool is_combinator() const { return kind < Kind::tag_name; }
    };

    std::vector<Part> parts;
    std::uint32_t specificity = 0;
    bool may_be_invalid = false;  // then a browser drops its whole rule
    bool asks_for_siblings = false;
};

// Each part takes one of `parts_left`; without any left, the rest is not read.
Selector parse_selector(std::string_view text, std::size_t& parts_left);

// Against the innermost element: never, perhaps or always.
css::Reach match(const Selector& selector, const OpenElements& elements, css::Mode mode,
                 Budget& budget);

// Removes and returns the next name of a class attribute; empty at the end.
std::string_view take_class(std::string_view& classes);

}  // namespace nearword::html
