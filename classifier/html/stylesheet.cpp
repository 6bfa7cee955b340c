#include "classifier/html/stylesheet.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "classifier/css/syntax.hpp"
#include "classifier/css/variables.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::html {
namespace {

constexpr int max_rule_nesting = 6;

// A rule is filed under a class or id of its subject, or else its tag, or else this.
constexpr std::uint32_t any_element = known_tags.size();

std::uint32_t key_of_name(std::string_view name) {
    std::uint32_t key = 0x811C9DC5;  // FNV-1a, of any letter case
    for (const char c : name) key = (key ^ static_cast<unsigned char>(c | 0x20)) * 0x01000193;
    return key;
}

std::uint64_t bit_of(std::uint32_t key) { return std::uint64_t{1} << (key >> 10 & 63); }

// Colours are left out: another theme changes those of the text and of what lies behind it.
bool hides_alone(const std::vector<css::Declaration>& declarations) {
    css::Style style;
    for (const css::Declaration& declaration : declarations) {
        using enum css::Property;
        if (declaration.property < colour || declaration.property > background)
            style.add({&declaration, 1});
    }
    Appearance look;
    look.apply(style, css::Display::block, 0);
    return look.sight == Sight::hidden;
}

css::Reach reach_of_at_rule(std::string_view prelude) {
    prelude.remove_prefix(1);
    const std::string name = css::unescaped(css::take_name(prelude));
    if (equal_ignoring_case(name, "media")) return css::reach_of_media(prelude);
    const bool has_rules = css::is_any_of(name, {"supports", "layer", "container", "scope"});
    return has_rules ? css::Reach::perhaps : css::Reach::never;
}

// Old pages wrap their rules in an HTML comment.
std::string_view without_comment_marks(std::string_view prelude) {
    while ((prelude = trimmed(prelude)).starts_with("<!--") || prelude.starts_with("-->")) {
        prelude.remove_prefix(prelude.front() == '<' ? 4 : 3);
    }
    return prelude;
}

}  // namespace

void Stylesheet::read(std::string_view source, css::Reach reach) {
    if (reach != css::Reach::never) read_rules(css::without_comments(source), {}, reach, 0);
}

// With `outer_selectors`, `css` is the inside of their rule, and holds declarations too.
void Stylesheet::read_rules(std::string_view css, std::string_view outer_selectors,
                            css::Reach reach, int nesting) {
    if (nesting == max_rule_nesting) return budget_.spend_all();
    const bool is_nested = !outer_selectors.empty();
    std::string declarations;
    bool follows_stray_semicolon = false;
    while (!css.empty() && !budget_.is_spent()) {
        const std::size_t end = css::find_outside(css, 0, '{', ';');
        const std::string_view prelude = without_comment_marks(css.substr(0, end));
        css.remove_prefix(end);
        budget_.spend_on_text(end);
        if (!css.starts_with('{')) {
            if (is_nested) declarations.append(prelude) += ';';
            follows_stray_semicolon = !is_nested && !prelude.starts_with('@');
            css.remove_prefix(css.empty() ? 0 : 1);
            continue;
        }
        const std::string_view inside = css::take_bracketed(css);
        budget_.spend_on_text(inside.size());
        // Browsers drop a rule after a stray ';', and we do not follow a nested one's context.
        const bool is_unsure = std::exchange(follows_stray_semicolon, false) || is_nested;
        const css::Reach own = is_unsure ? std::min(reach, css::Reach::perhaps) : reach;
        if (prelude.starts_with('@')) {
            const css::Reach inner = std::min(own, reach_of_at_rule(prelude));
            if (inner != css::Reach::never) read_rules(inside, outer_selectors, inner, nesting + 1);
        } else if (inside.find('{') == std::string_view::npos) {
            add_rule(prelude, inside, own);
        } else if (!prelude.empty()) {
            read_rules(inside, prelude, own, nesting + 1);
        }
    }
    if (is_nested) add_rule(outer_selectors, declarations, reach);
}

void Stylesheet::add_rule(std::string_view selectors, std::string_view declarations,
                          css::Reach reach) {
    if (selectors.find(':') != std::string_view::npos) note_generated_text(declarations);
    Block block;
    block.declarations.reserve(8);
    css::parse_declarations(declarations, mode_, block.declarations);
    if (reach == css::Reach::elsewhere) {
        if (!hides_alone(block.declarations)) return;
    } else if (css::Variables::occur_in(declarations)) {
        block.with_variables = declarations;
    } else if (block.declarations.empty()) {
        return;
    }
    blocks_.push_back(std::move(block));

    const std::size_t first = rules_.size();
    bool may_be_invalid = false;
    while (!selectors.empty() && parts_left_ > 0) {
        Selector selector = parse_selector(css::take_piece(selectors, ','), parts_left_);
        may_be_invalid = may_be_invalid || selector.may_be_invalid;
        add_selector(std::move(selector), reach);
    }
    if (parts_left_ == 0) budget_.spend_all();
    for (std::size_t rule = first; may_be_invalid && rule < rules_.size(); ++rule) {
        rules_[rule].reach = std::min(reach, css::Reach::perhaps);
    }
}

void Stylesheet::add_selector(Selector selector, css::Reach reach) {
    using Kind = Selector::Part::Kind;
    std::uint32_t key = any_element;
    std::uint64_t ancestor_bits = 0;
    std::optional<Kind> combinator;  // to the right of the part
    for (std::size_t left = selector.parts.size(); left > 0; --left) {
        const Selector::Part& part = selector.parts[left - 1];
        if (part.kind == Kind::never) return;
        if (part.is_combinator()) combinator = part.kind;
        const bool is_name = part.kind == Kind::class_name || part.kind == Kind::id;
        if (!combinator && is_name) key = key_of_name(part.name);
        if (!combinator && part.kind == Kind::tag_name && key == any_element) key = part.tag;
        if (is_name && (combinator == Kind::descendant || combinator == Kind::child)) {
            ancestor_bits |= bit_of(key_of_name(part.name));
        }
    }
    if (selector.parts.empty() && selector.may_be_invalid) return;
    asks_for_siblings_ = asks_for_siblings_ || selector.asks_for_siblings;
    used_keys_.set(key % used_keys_.size());
    index_.push_back({key, static_cast<std::uint32_t>(rules_.size())});
    rules_.push_back({std::move(selector), ancestor_bits,
                      static_cast<std::uint32_t>(blocks_.size() - 1), reach});
}

void Stylesheet::note_generated_text(std::string_view declarations) {
    while (!declarations.empty()) {
        std::string_view value = css::take_piece(declarations, ';');
        if (!equal_ignoring_case(trimmed(take_until(value, ':')), "content")) continue;
        value = trimmed(value);
        if (!value.starts_with('"') && !value.starts_with('\'')) continue;
        const std::string_view text = value.substr(1, value.rfind(value.front()) - 1);
        generated_text_.append(css::unescaped(text)) += ' ';
    }
}

void Stylesheet::finish_reading() { std::ranges::sort(index_, {}, &Entry::key); }

void Stylesheet::find_matches(OpenElements& elements, std::vector<Match>& matches) const {
    matches.clear();
    if (rules_.empty() || budget_.is_spent()) return;
    Element& element = elements.innermost();
    const std::uint64_t of_ancestors = element.name_bits;
    const auto try_rules = [&](std::uint32_t key) {
        if (!used_keys_[key % used_keys_.size()]) return;
        auto entry = std::ranges::lower_bound(index_, key, {}, &Entry::key);
        for (; entry != index_.end() && entry->key == key && budget_.spend(1); ++entry) {
            const Rule& rule = rules_[entry->rule];
            if ((rule.ancestor_bits & ~of_ancestors) != 0) continue;
            const css::Reach reach =
                std::min(rule.reach, match(rule.selector, elements, mode_, budget_));
            if (reach != css::Reach::never)
                matches.push_back({rule.selector.specificity, rule.block, reach});
        }
    };
    try_rules(any_element);
    try_rules(element.start.tag);
    for (std::string_view names : {element.start.classes, element.start.id}) {
        for (std::string_view name; !(name = take_class(names)).empty();) {
            const std::uint32_t key = key_of_name(name);
            element.name_bits |= bit_of(key);
            try_rules(key);
        }
    }
    std::ranges::sort(matches, {}, [](const Match& one) {
        return std::tuple(one.specificity, one.block, one.reach);
    });
}

}  // namespace nearword::html
