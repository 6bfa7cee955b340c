// The rules of <style> elements whose selectors are simple: `p`, `.name`, `#name` and `p.name`.
// Rules inside @media and other at-rules hold only for some readers, and are passed over.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "classifier/html/style.hpp"
#include "classifier/html/tags.hpp"

namespace nearword::html {

class Stylesheet {
public:
    void read(std::string_view css);

    void apply_tag_rules(TagId element, Style& style) const;
    void apply_named_rules(TagId element, std::string_view classes, std::string_view id,
                           Style& style) const;

    [[nodiscard]] bool has_rules_for(TagId element) const { return styled_tags_[element]; }
    [[nodiscard]] std::size_t rule_count() const { return rule_count_; }

    // Whether a rule that we cannot match may paint something behind the text.
    [[nodiscard]] bool has_unread_background() const { return has_unread_background_; }

private:
    void add_rule(std::string_view selectors, std::string_view declarations);
    bool add_selector(std::string_view selector, const Style& style);
    void apply(std::uint64_t key, Style& style) const;

    std::unordered_map<std::uint64_t, Style> rules_;
    std::bitset<known_tags.size()> styled_tags_;
    std::bitset<known_tags.size()> qualified_tags_;  // that occur as in `p.name`
    std::size_t rule_count_ = 0;
    bool has_unread_background_ = false;
};

}  // namespace nearword::html
