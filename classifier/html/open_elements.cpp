#include "classifier/html/open_elements.hpp"

#include <algorithm>

#include "classifier/text/ascii.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t max_interrupted = 12;
constexpr std::size_t max_searched = 32;  // inline elements, for the partner of an unknown end tag
constexpr Depth body_depth = 1;

constexpr bool is_heading(TagId element) { return element >= tag("h1") && element <= tag("h6"); }

constexpr bool is_of_table(TagId element) {
    return layout_of(element) == Layout::cell || layout_of(element) == Layout::table_part;
}

constexpr bool is_inline(TagId element) { return layout_of(element) <= Layout::formatting; }

}  // namespace

StartTag StartTag::of(const Token& token) {
    if (token.attributes == nullptr) return {token.text, token.name, {}, {}, token.tag};
    return {token.text, token.name, token.attributes->classes, token.attributes->id, token.tag};
}

OpenElements::OpenElements(bool keep_siblings) : keep_siblings_(keep_siblings) {
    stack_.reserve(48);
}

bool OpenElements::is_between_cells() const {
    const TagId inner = stack_.back().start.tag;
    return inner == tag("table") || layout_of(inner) == Layout::table_part;
}

const Element& OpenElements::parent_of_content() const {
    const Depth table = innermost_[tag("table")];
    return table > 0 && is_between_cells() ? stack_[table - 1] : stack_.back();
}

Depth OpenElements::innermost_cell() const {
    return std::max({innermost_[tag("td")], innermost_[tag("th")], innermost_[tag("caption")]});
}

std::string_view OpenElements::prepare_for(TagId element) {
    if (is_of_table(element)) return prepare_in_table(element);
    if (element == tag("a") || element == tag("nobr") || element == tag("button")) close(element);
    if (layout_of(element) == Layout::block) close_before_block(element);
    return {};
}

std::string_view OpenElements::prepare_in_table(TagId element) {
    const Depth table = innermost_[tag("table")];
    const Depth group =
        std::max({innermost_[tag("tbody")], innermost_[tag("thead")], innermost_[tag("tfoot")]});
    if (element == tag("td") || element == tag("th")) {
        if (innermost_[tag("tr")] < table) return "<tr>";
        close_from(innermost_[tag("tr")] + 1);
    } else if (element == tag("tr")) {
        if (group < table) return "<tbody>";
        close_from(group + 1);
    } else {
        close_from(table + 1);
    }
    return {};
}

void OpenElements::close_before_block(TagId element) {
    if (innermost_[tag("svg")] > stack_.back().barrier) close_from(innermost_[tag("svg")]);
    if (element == tag("table")) {
        close_above(innermost_[element], innermost_cell());
        return;  // whether it ends a paragraph differs between clients
    }
    const Depth section = stack_.back().section;
    const auto is_term = [](TagId item) { return item == tag("dd") || item == tag("dt"); };
    const TagId open = stack_[section].start.tag;
    if ((is_term(element) && is_term(open)) ||
        (element == open && (open == tag("li") || open == tag("option")))) {
        close_from(section);
    }
    close_above(innermost_[tag("p")], stack_.back().barrier);
    if (is_heading(element) && is_heading(stack_.back().start.tag)) pop();
}

Element& OpenElements::open(const StartTag& start) {
    if (stack_.empty()) return stack_.emplace_back(Element{.start = start});
    if (stack_.size() == max_depth) pop();
    const auto depth = static_cast<Depth>(stack_.size());
    if (stack_.size() == stack_.capacity()) stack_.reserve(max_depth);
    const TagId element = start.tag;
    Element& parent = stack_.back();
    if (keep_siblings_) {
        siblings_.resize(parent.first_child + parent.children);
        siblings_.push_back(start.source);
    }
    const Layout layout = layout_of(element);
    const bool is_barrier = layout == Layout::box || layout == Layout::cell ||
                            element == tag("table") || depth == body_depth;
    const bool is_section = !is_inline(element) && element != tag("div") && element != tag("p") &&
                            element != tag("address");
    const Element& styler = is_of_table(element) ? parent : parent_of_content();
    Element& added = stack_.emplace_back(styler);
    added.start = start;
    added.name_bits = parent.name_bits;
    added.position = ++parent.children;
    added.children = 0;
    added.first_child = siblings_.size();
    added.outer_of_same_tag = std::exchange(innermost_[element], depth);
    added.barrier = is_barrier ? depth : parent.barrier;
    added.block = is_inline(element) ? parent.block : depth;
    added.section = is_section ? depth : parent.section;
    return added;
}

bool OpenElements::close(TagId element, std::string_view name) {
    if (layout_of(element) == Layout::formatting) return close_formatting(element);
    if (is_inline(element)) return close_inline(element, name);
    if (element == tag("table") || element == tag("template"))
        return close_above(innermost_[element], 0);
    if (is_of_table(element)) return close_above(innermost_[element], innermost_[tag("table")]);
    Depth limit = stack_.back().barrier;
    if (layout_of(element) == Layout::box) return close_above(innermost_[element], limit - 1);
    if (element == tag("li"))
        limit = std::max({limit, innermost_[tag("ul")], innermost_[tag("ol")]});
    if (!is_heading(element)) return close_above(innermost_[element], limit);
    return close_above(*std::max_element(&innermost_[tag("h1")], &innermost_[tag("h6")] + 1),
                       limit);
}

bool OpenElements::close_inline(TagId element, std::string_view name) {
    Depth depth = innermost_[element];
    for (std::size_t searched = 0; element == unknown_tag && depth > 0 &&
                                   !equal_ignoring_case(stack_[depth].start.name, name);
         ++searched) {
        depth = searched < max_searched ? stack_[depth].outer_of_same_tag : 0;
    }
    return close_above(depth, stack_.back().block);
}

// A short form of the HTML standard's "adoption agency algorithm".
bool OpenElements::close_formatting(TagId element) {
    const Depth cell = innermost_cell();
    for (auto entry = interrupted_.rbegin(); entry != interrupted_.rend() && entry->cell == cell;
         ++entry) {
        if (entry->tag != element) continue;
        interrupted_.erase(std::next(entry).base());
        return true;
    }
    const Depth depth = innermost_[element];
    if (depth <= stack_.back().barrier) return false;
    const Depth block = stack_.back().block;
    close_from(std::max(depth, block) + 1);
    for (std::size_t inner = depth + 1; inner <= block; ++inner) {
        const StartTag& start = stack_[inner].start;
        if (layout_of(start.tag) != Layout::inline_text) moved_.push_back(start.source);
        stack_[inner].appearance.gap = Gap::none;  // it goes on
    }
    while (stack_.size() > depth) pop();
    return true;
}

bool OpenElements::close_above(Depth depth, Depth limit) {
    if (depth <= limit) return false;
    close_from(depth);
    return true;
}

void OpenElements::close_from(std::size_t depth) {
    // Formatting does not outlive its cell.
    while (innermost_cell() >= depth) {
        const Depth cell = innermost_cell();
        while (stack_.size() > cell) pop();
        while (!interrupted_.empty() && interrupted_.back().cell >= cell) interrupted_.pop_back();
    }
    for (std::size_t inner = depth; inner < stack_.size(); ++inner) {
        if (layout_of(stack_[inner].start.tag) == Layout::formatting) interrupt(stack_[inner]);
    }
    while (stack_.size() > depth) pop();
}

void OpenElements::interrupt(const Element& element) {
    const Formatting entry{element.start.source, element.start.tag, innermost_cell(),
                           element.appearance.sight != Sight::shown};
    if (interrupted_.size() == max_interrupted) {
        // Harmless tags must not push out one that hides.
        const auto harmless = std::ranges::find(interrupted_, false, &Formatting::hides);
        interrupted_.erase(harmless != interrupted_.end() ? harmless : std::prev(harmless));
    }
    interrupted_.push_back(entry);
}

std::vector<std::string_view> OpenElements::take_interrupted(bool for_inline) {
    std::vector<std::string_view> sources = std::exchange(moved_, {});
    if (!for_inline) return sources;
    const auto first = std::ranges::find(interrupted_, innermost_cell(), &Formatting::cell);
    for (auto entry = first; entry != interrupted_.end(); ++entry) sources.push_back(entry->source);
    interrupted_.erase(first, interrupted_.end());
    return sources;
}

void OpenElements::pop() {
    const Element& element = stack_.back();
    if (!element.appearance.aside) gap_ = std::max(gap_, element.appearance.gap);
    innermost_[element.start.tag] = element.outer_of_same_tag;
    stack_.pop_back();
}

}  // namespace nearword::html
