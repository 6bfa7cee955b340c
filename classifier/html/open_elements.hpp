// The elements that enclose the current text, with the end tags that HTML implies.
//
// Every step takes constant time, amortised. Where this is simpler than a browser, it closes an
// element sooner, so that text counts as visible.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "classifier/html/style.hpp"
#include "classifier/html/tags.hpp"

namespace nearword::html {

class OpenElements {
public:
    OpenElements() {
        stack_.reserve(64);
        stack_.emplace_back();
    }

    // Of the innermost element.
    Appearance& appearance() { return stack_.back().appearance; }

    // A browser moves what lies in a table but in none of its cells out in front of it.
    [[nodiscard]] const Appearance& appearance_of_content() const {
        const TagId inner = stack_.back().tag;
        const bool between_cells =
            inner == tag("table") ||
            (known_tags[inner].layout == Layout::table_part && inner != tag("caption"));
        const Depth table = innermost_[tag("table")];
        return (between_cells && table > 0 ? stack_[table - 1] : stack_.back()).appearance;
    }

    [[nodiscard]] bool is_open(TagId element) const { return innermost_[element] > 0; }

    // The new element starts with its parent's appearance.
    void open(TagId element) {
        close_implied_by(element);
        if (stack_.size() == max_depth) close_from(max_depth - 1);
        const Layout layout = known_tags[element].layout;
        const bool of_table = layout == Layout::cell || layout == Layout::table_part;
        stack_.push_back(
            {of_table ? appearance() : appearance_of_content(), innermost_[element], element});
        innermost_[element] = static_cast<Depth>(stack_.size() - 1);
    }

    // Returns whether there was such an element. An end tag cannot reach out of its table or cell.
    bool close(TagId element) {
        const Layout layout = known_tags[element].layout;
        if (element == tag("table")) return close_within(element, 0);
        if (layout == Layout::cell || layout == Layout::table_part) {
            return close_within(element, innermost_[tag("table")]);
        }
        return close_within(element, table_scope());
    }

private:
    using Depth = std::uint16_t;
    static constexpr std::size_t max_depth = 512;  // as in browsers, deeper ones become siblings

    struct Element {
        Appearance appearance;
        Depth outer_of_same_tag = 0;
        TagId tag = unknown_tag;
    };

    [[nodiscard]] Depth table_scope() const {
        return std::max({innermost_[tag("table")], innermost_[tag("td")], innermost_[tag("th")]});
    }

    void close_implied_by(TagId element) {
        const Layout layout = known_tags[element].layout;
        if (layout == Layout::cell) {
            close_from(1 + std::max(innermost_[tag("table")], innermost_[tag("tr")]));
        } else if (element == tag("tr")) {
            close_from(1 + std::max({innermost_[tag("table")], innermost_[tag("tbody")],
                                     innermost_[tag("thead")], innermost_[tag("tfoot")]}));
        } else if (layout == Layout::table_part) {
            close_from(1 + innermost_[tag("table")]);
        } else if (element == tag("a")) {
            close(element);
        } else if (layout == Layout::block) {
            close(tag("p"));
            close_list_item(element);
        }
    }

    void close_list_item(TagId next) {
        if (next != tag("li") && next != tag("dd") && next != tag("dt") && next != tag("option"))
            return;
        const Depth list = std::max(
            {table_scope(), innermost_[tag("ul")], innermost_[tag("ol")], innermost_[tag("dl")]});
        for (const TagId item : {tag("li"), tag("dd"), tag("dt"), tag("option")})
            close_within(item, list);
    }

    bool close_within(TagId element, Depth scope) {
        if (innermost_[element] <= scope) return false;
        close_from(innermost_[element]);
        return true;
    }

    void close_from(std::size_t depth) {
        for (; stack_.size() > depth; stack_.pop_back()) {
            innermost_[stack_.back().tag] = stack_.back().outer_of_same_tag;
        }
    }

    std::vector<Element> stack_;                        // the first is the page itself
    std::array<Depth, known_tags.size()> innermost_{};  // of each tag; 0 if none is open
};

}  // namespace nearword::html
