#include "classifier/html/stylesheet.hpp"

#include <string>

#include "classifier/hashing/hash.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t max_rules = 5000;
constexpr std::size_t max_classes = 16;  // of one element

// `kind` is '.', '#', or 0 for a tag alone; unknown_tag stands for any element.
std::uint64_t key_of(TagId element, char kind, std::string_view name) {
    return (name.empty() ? 0 : hash_of(name)) + (static_cast<std::uint64_t>(kind) << 8) + element;
}

std::string without_comments(std::string_view css) {
    std::string result;
    for (std::size_t at = 0; at < css.size();) {
        const std::size_t start = find_pair(css, at, '/', '*');
        result += css.substr(at, start - at);
        at = find_pair(css, start + 2, '*', '/') + 2;
    }
    return result;
}

// The '}' that matches the '{' at `open`.
std::size_t end_of_block(std::string_view css, std::size_t open) {
    std::size_t at = open;
    for (std::size_t depth = 1; depth > 0 && at < css.size();) {
        at = find_where(css, at + 1,
                        [](Bytes here, Bytes) { return (here == '{') | (here == '}'); });
        if (at < css.size()) depth = css[at] == '{' ? depth + 1 : depth - 1;
    }
    return at;
}

bool is_name(std::string_view text) {
    return std::ranges::all_of(text, [](char c) {
        return is_letter(c) || is_digit(c) || c == '-' || c == '_' || !is_ascii(c);
    });
}

}  // namespace

void Stylesheet::read(std::string_view source) {
    const std::string text = without_comments(source);
    const std::string_view css = text;
    for (std::size_t at = 0, open = 0;
         rule_count_ < max_rules && (open = find_byte(css, at, '{')) < css.size();) {
        std::string_view selectors = css.substr(at, open - at);
        selectors = trimmed(selectors.substr(selectors.rfind(';') + 1));  // after "@import ...;"
        if (selectors.starts_with("<!--")) selectors = trimmed(selectors.substr(4));
        const std::size_t close = end_of_block(css, open);
        if (!selectors.starts_with('@'))
            add_rule(selectors, css.substr(open + 1, close - open - 1));
        at = close + 1;
    }
}

void Stylesheet::add_rule(std::string_view selectors, std::string_view declarations) {
    Style style;
    style.read_declarations(declarations, 0);
    if (style.empty()) return;
    const Colour background = style.get(Property::background, transparent);
    const bool paints = style.get(Property::has_picture) != 0 ||
                        (background != transparent && background != Appearance{}.background);
    while (!selectors.empty() && rule_count_ < max_rules) {
        ++rule_count_;
        if (!add_selector(trimmed(take_until(selectors, ',')), style) && paints) {
            has_unread_background_ = true;
        }
    }
}

bool Stylesheet::add_selector(std::string_view selector, const Style& style) {
    const std::size_t mark = std::min({selector.size(), selector.find('.'), selector.find('#')});
    const TagId element = find_tag(selector.substr(0, mark));
    if (selector.empty() || (mark > 0 && element == unknown_tag)) return false;
    auto rank = static_cast<Rank>(rule_count_ + (mark > 0 ? tag_rank : 0));
    if (mark == selector.size()) {
        styled_tags_.set(element);
        rules_[key_of(element, 0, {})].merge(style, rank);
        return true;
    }
    const std::string_view name = selector.substr(mark + 1);
    if (!is_name(name)) return false;
    if (mark > 0) qualified_tags_.set(element);
    rank += selector[mark] == '#' ? id_rank : class_rank;
    rules_[key_of(element, selector[mark], name)].merge(style, rank);
    return true;
}

void Stylesheet::apply(std::uint64_t key, Style& style) const {
    if (const auto rule = rules_.find(key); rule != rules_.end()) style.merge(rule->second);
}

void Stylesheet::apply_tag_rules(TagId element, Style& style) const {
    if (styled_tags_[element]) apply(key_of(element, 0, {}), style);
}

void Stylesheet::apply_named_rules(TagId element, std::string_view classes, std::string_view id,
                                   Style& style) const {
    if (rules_.empty()) return;
    const auto apply_name = [&](char kind, std::string_view name) {
        if (name.empty()) return;
        const std::uint64_t key = key_of(unknown_tag, kind, name);
        apply(key, style);
        if (qualified_tags_[element]) apply(key + element, style);
    };
    for (std::size_t count = 0; count < max_classes && !classes.empty(); ++count) {
        const std::string_view name(classes.begin(), std::ranges::find_if(classes, is_space));
        apply_name('.', name);
        classes = trimmed(classes.substr(name.size()));
    }
    apply_name('#', id);
}

}  // namespace nearword::html
