#include <charconv>

#include "classifier/css/syntax.hpp"
#include "classifier/html/selector.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::html {
namespace {

using css::is_any_of;
using Part = Selector::Part;
using enum Part::Kind;

constexpr int max_nesting = 4;
constexpr std::size_t max_parts = 100;  // of one selector; matching recurses over them
constexpr std::uint32_t tag_specificity = 1;
constexpr std::uint32_t class_specificity = 1 << 10;
constexpr std::uint32_t id_specificity = 1 << 20;

Part attribute_part(std::string_view inside) {
    inside = trimmed(inside);
    Part part{.kind = attribute, .name = css::unescaped(css::take_name(inside))};
    if ((inside = trimmed(inside)).empty()) return part;
    part.relation = inside.front();
    take_until(inside, '=');
    inside = trimmed(inside);
    const char quote = inside.empty() ? ' ' : inside.front();
    const bool quoted = quote == '"' || quote == '\'';
    if (quoted) inside.remove_prefix(1);
    part.value = css::unescaped(quoted ? take_until(inside, quote) : css::take_name(inside));
    return inside.empty() ? part : Part{unknown};
}

// "odd", "3" or "2n + 1"
Part nth_part(Part::Kind kind, std::string_view formula) {
    std::string text = lowered(formula);
    std::erase_if(text, [](char c) { return is_space(c) || c == '+'; });
    if (text == "odd" || text == "even")
        return {.kind = kind, .step = 2, .start = text == "odd" ? 1 : 0};
    const auto read = [](std::string_view digits, int& number) {
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
        return digits.empty() || (error == std::errc() && end == digits.end());
    };
    Part part{kind};
    std::string_view rest = text;
    if (rest.find('n') != std::string_view::npos) {
        const std::string_view step = take_until(rest, 'n');
        part.step = step == "-" ? -1 : 1;
        if (step != "-" && !read(step, part.step)) return {unknown};
    }
    return read(rest, part.start) ? part : Part{unknown};
}

class SelectorReader {
public:
    SelectorReader(std::string_view text, std::size_t& parts_left, int nesting)
        : rest_(trimmed(text)), parts_left_(parts_left), nesting_(nesting) {}

    Selector read() {
        selector_.may_be_invalid = rest_.empty();
        parts_left_ -= parts_left_ > 0 ? 1 : 0;
        while (!rest_.empty() && parts_left_ > 0) {
            if (selector_.parts.size() == max_parts)
                return {.parts = {{unknown}}, .may_be_invalid = true};
            --parts_left_;
            read_part();
        }
        return std::move(selector_);
    }

private:
    void add(Part part, std::uint32_t specificity = 0) {
        selector_.asks_for_siblings = selector_.asks_for_siblings || part.kind == next_sibling ||
                                      part.kind == later_sibling || part.kind == nth_of_type;
        selector_.parts.push_back(std::move(part));
        selector_.specificity += specificity;
    }

    void add_invalid(Part::Kind kind) {
        selector_.may_be_invalid = true;
        add({kind});
    }

    bool take(char wanted) {
        const bool found = rest_.starts_with(wanted);
        if (found) rest_.remove_prefix(1);
        return found;
    }

    void read_part() {
        if (is_space(rest_.front()) || rest_.front() == '>' || rest_.front() == '+' ||
            rest_.front() == '~') {
            return read_combinator();
        }
        if (rest_.front() == '[')
            return add(attribute_part(css::take_bracketed(rest_)), class_specificity);
        if (take('*')) return;
        if (take('&')) return add({unknown});
        if (take(':')) return read_pseudo();
        const Part::Kind kind = take('.') ? class_name : take('#') ? id : tag_name;
        const std::string_view name = css::take_name(rest_);
        if (name.empty() || is_digit(name.front())) {
            rest_ = {};
            return add_invalid(never);
        }
        Part part{.kind = kind, .name = css::unescaped(name)};
        if (kind == tag_name) part.tag = find_tag(part.name);
        add(std::move(part), kind == id           ? id_specificity
                             : kind == class_name ? class_specificity
                                                  : tag_specificity);
    }

    void read_combinator() {
        rest_ = trimmed(rest_);
        add({take('>')   ? child
             : take('+') ? next_sibling
             : take('~') ? later_sibling
                         : descendant});
        rest_ = trimmed(rest_);
        if (rest_.empty()) add_invalid(never);
    }

    void read_pseudo() {
        const bool is_element = take(':');
        const std::string name = lowered(css::unescaped(css::take_name(rest_)));
        const std::string_view arguments = rest_.starts_with('(') ? css::take_bracketed(rest_) : "";
        if (name == "first-line") return add({unknown});
        if (is_any_of(name, {"before", "after", "first-letter", "selection"})) return add({never});
        if (is_element) return add_invalid(name == "details-content" ? unknown : never);
        if (is_any_of(name, {"not", "is", "where"})) return add_choices(name, arguments);
        add(pseudo_class(name, arguments), class_specificity);
    }

    Part pseudo_class(std::string_view name, std::string_view arguments) {
        // No element that holds text is empty, and nobody has touched the page yet.
        if (is_any_of(name, {"hover", "active", "visited", "focus", "focus-within", "focus-visible",
                             "target", "empty"})) {
            return {never};
        }
        if (name == "root") return {.kind = tag_name, .tag = tag("html")};
        if (name == "link" || name == "any-link") return {.kind = attribute, .name = "href"};
        if (name == "checked") return {.kind = attribute, .name = "checked"};
        if (name == "first-child" || name == "first-of-type") arguments = "1";
        if (name == "first-child" || name == "nth-child") return nth_part(nth_child, arguments);
        if (name == "first-of-type" || name == "nth-of-type")
            return nth_part(nth_of_type, arguments);
        selector_.may_be_invalid = selector_.may_be_invalid ||
                                   !is_any_of(name, {"last-child", "last-of-type", "only-child"});
        return {unknown};
    }

    void add_choices(std::string_view name, std::string_view list) {
        if (nesting_ == max_nesting) return add_invalid(unknown);
        Part part{name == "not" ? none_of : any_of};
        std::uint32_t specificity = 0;
        while (!list.empty() && parts_left_ > 0) {
            const Selector& choice = part.choices.emplace_back(
                SelectorReader(css::take_piece(list, ','), parts_left_, nesting_ + 1).read());
            specificity = std::max(specificity, choice.specificity);
            selector_.may_be_invalid = selector_.may_be_invalid || choice.may_be_invalid;
            selector_.asks_for_siblings = selector_.asks_for_siblings || choice.asks_for_siblings;
        }
        add(std::move(part), name == "where" ? 0 : specificity);
    }

    std::string_view rest_;
    std::size_t& parts_left_;
    int nesting_;
    Selector selector_;
};

}  // namespace

Selector parse_selector(std::string_view text, std::size_t& parts_left) {
    return SelectorReader(text, parts_left, 0).read();
}

}  // namespace nearword::html
