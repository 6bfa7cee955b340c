// The rules of a page's <style> elements, indexed so that an element meets only those that may fit.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/html/selector.hpp"

namespace nearword::html {

class Stylesheet {
public:
    // What lies between a rule's braces.
    struct Block {
        std::vector<css::Declaration> declarations;
        std::string with_variables;  // in their place, if it can be read only for an element
    };

    struct Match {
        std::uint32_t specificity;
        std::uint32_t block;  // later rules have later blocks
        css::Reach reach;
    };

    Stylesheet(css::Mode mode, Budget& budget) : mode_(mode), budget_(budget) {}

    void read(std::string_view source, css::Reach reach);
    void finish_reading();

    // The rules that fit the innermost element, weakest first. It also sets that one's name_bits.
    void find_matches(OpenElements& elements, std::vector<Match>& matches) const;

    [[nodiscard]] const Block& block(const Match& match) const { return blocks_[match.block]; }
    [[nodiscard]] bool asks_for_siblings() const { return asks_for_siblings_; }

    // The strings that `content` adds before and after elements, as HTML text.
    [[nodiscard]] const std::string& generated_text() const { return generated_text_; }

private:
    struct Rule {
        Selector selector;
        std::uint64_t ancestor_bits;  // of the classes and ids that it needs
        std::uint32_t block;
        css::Reach reach;
    };
    struct Entry {
        std::uint32_t key;
        std::uint32_t rule;
    };

    void read_rules(std::string_view css, std::string_view outer_selectors, css::Reach reach,
                    int nesting);
    void add_rule(std::string_view selectors, std::string_view declarations, css::Reach reach);
    void add_selector(Selector selector, css::Reach reach);
    void note_generated_text(std::string_view declarations);

    css::Mode mode_;
    Budget& budget_;
    std::vector<Block> blocks_;
    std::vector<Rule> rules_;
    std::vector<Entry> index_;
    std::bitset<1024> used_keys_;  // by their low bits
    std::string generated_text_;
    std::size_t parts_left_ = 50'000;
    bool asks_for_siblings_ = false;
};

}  // namespace nearword::html
