// The elements that enclose the current text, as a browser's parser builds them: with the tags that
// HTML implies, and with formatting that goes on past the block that it was left open in.
//
// The first two are always <html> and <body>. Steps take constant time, amortised.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "classifier/html/appearance.hpp"
#include "classifier/html/tokenizer.hpp"

namespace nearword::html {

// What a selector can ask of a start tag.
struct StartTag {
    std::string_view source;
    std::string_view name;
    std::string_view classes;
    std::string_view id;
    TagId tag = unknown_tag;

    static StartTag of(const Token& token);
};

using Depth = std::uint16_t;

struct Element {
    StartTag start;
    Appearance appearance;
    std::uint64_t name_bits = 0;  // of the classes and ids of it and its ancestors
    std::uint32_t position = 1;   // among its siblings
    std::uint32_t children = 0;
    std::uint32_t first_child = 0;  // in the list of siblings
    Depth outer_of_same_tag = 0;
    // The innermost elements, this one included, that are of these kinds:
    Depth barrier = 0;  // that no end tag reaches out of
    Depth block = 0;    // that is not inline
    Depth section = 0;  // that is not inline, nor a <div> or <p>
};

class OpenElements {
public:
    static constexpr std::size_t max_depth = 512;  // as in browsers, deeper ones become siblings

    // Earlier siblings are remembered only if a selector asks for them.
    explicit OpenElements(bool keep_siblings);

    [[nodiscard]] std::span<const Element> path() const { return stack_; }
    Element& innermost() { return stack_.back(); }
    [[nodiscard]] bool is_open(TagId element) const { return innermost_[element] > 0; }
    [[nodiscard]] std::string_view sibling(std::size_t depth, std::size_t position) const {
        return siblings_[stack_[depth - 1].first_child + position - 1];
    }

    // The parent of what comes next. A browser moves what lies in a table but in none of its cells
    // out in front of it.
    [[nodiscard]] const Element& parent_of_content() const;
    [[nodiscard]] bool is_between_cells() const;

    // Call before open(). It closes what this start tag ends, and returns the start tag of an
    // element that it implies, such as "<tr>"; open that one and call again.
    std::string_view prepare_for(TagId element);

    // The new element starts with its parent's appearance.
    Element& open(const StartTag& start);

    // Returns whether there was such an element.
    bool close(TagId element, std::string_view name = {});

    // The start tags to open again: of blocks that an end tag has moved out of an inline element,
    // and with `for_inline` of the formatting that was interrupted.
    std::vector<std::string_view> take_interrupted(bool for_inline);
    [[nodiscard]] bool has_interrupted() const { return !moved_.empty() || !interrupted_.empty(); }

    // The widest gap of the elements that were closed since the last call.
    Gap take_gap() { return std::exchange(gap_, Gap::none); }

private:
    struct Formatting {
        std::string_view source;
        TagId tag;
        Depth cell;
        bool hides;
    };

    [[nodiscard]] Depth innermost_cell() const;
    std::string_view prepare_in_table(TagId element);
    void close_before_block(TagId element);
    bool close_formatting(TagId element);
    bool close_inline(TagId element, std::string_view name);
    bool close_above(Depth depth, Depth limit);
    void close_from(std::size_t depth);
    void interrupt(const Element& element);
    void pop();

    std::vector<Element> stack_;
    std::array<Depth, known_tags.size()> innermost_{};  // of each tag; 0 if none is open
    std::vector<Formatting> interrupted_;
    std::vector<std::string_view> moved_;
    std::vector<std::string_view> siblings_;  // the children so far of each open element
    bool keep_siblings_;
    Gap gap_ = Gap::none;
};

}  // namespace nearword::html
