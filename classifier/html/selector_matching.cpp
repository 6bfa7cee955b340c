#include <cstring>

#include "classifier/html/entities.hpp"
#include "classifier/html/selector.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::html {
namespace {

using css::Reach;

constexpr Reach if_true(bool holds) { return holds ? Reach::always : Reach::never; }

bool has_class(std::string_view classes, std::string_view wanted, css::Mode mode) {
    for (std::string_view name; !(name = take_class(classes)).empty();) {
        if (mode == css::Mode::quirks ? equal_ignoring_case(name, wanted) : name == wanted)
            return true;
    }
    return false;
}

bool relates(std::string_view value, char relation, std::string_view wanted) {
    if (relation == 0) return true;
    if (relation == '=') return value == wanted;
    if (wanted.empty()) return false;
    if (relation == '~') return has_class(value, wanted, css::Mode::standard);
    if (relation == '$') return value.ends_with(wanted);
    if (relation == '*')
        return memmem(value.data(), value.size(), wanted.data(), wanted.size()) != nullptr;
    return value.starts_with(wanted) &&
           (relation == '^' || value == wanted || value[wanted.size()] == '-');
}

bool is_nth(const Selector::Part& part, std::int64_t position) {
    const std::int64_t distance = position - part.start;
    if (part.step == 0) return distance == 0;
    return distance % part.step == 0 && distance / part.step >= 0;
}

class Matcher {
public:
    // An open element, or an earlier sibling of one.
    struct Subject {
        const StartTag& start;
        std::size_t depth;
        std::size_t position;
    };

    const OpenElements& elements;
    css::Mode mode;
    Budget& budget;

    [[nodiscard]] Subject at_depth(std::size_t depth) const {
        const Element& element = elements.path()[depth];
        return {element.start, depth, element.position};
    }

    // From right to left.
    [[nodiscard]] Reach match(std::span<const Selector::Part> parts, const Subject& subject) const {
        Reach reach = Reach::always;
        for (; !parts.empty() && reach != Reach::never; parts = parts.first(parts.size() - 1)) {
            if (!budget.spend(1)) return Reach::never;
            if (parts.back().is_combinator()) {
                return std::min(reach, match_relatives(parts.back().kind,
                                                       parts.first(parts.size() - 1), subject));
            }
            reach = std::min(reach, match_one(parts.back(), subject));
        }
        return reach;
    }

private:
    using enum Selector::Part::Kind;

    [[nodiscard]] StartTag sibling(std::size_t depth, std::size_t position) const {
        const std::string_view source = elements.sibling(depth, position);
        budget.spend_on_text(source.size());
        return StartTag::of(Tokenizer(source).next());
    }

    [[nodiscard]] Reach match_relatives(Selector::Part::Kind combinator,
                                        std::span<const Selector::Part> parts,
                                        const Subject& subject) const {
        const bool goes_up = combinator == descendant || combinator == child;
        const bool goes_on = combinator == descendant || combinator == later_sibling;
        Reach reach = Reach::never;
        for (std::size_t left = goes_up ? subject.depth : subject.position - 1; left > 0; --left) {
            reach = std::max(
                reach, goes_up ? match(parts, at_depth(left - 1))
                               : match(parts, {sibling(subject.depth, left), subject.depth, left}));
            if (reach == Reach::always || !goes_on || budget.is_spent()) break;
        }
        return reach;
    }

    [[nodiscard]] Reach match_one(const Selector::Part& part, const Subject& subject) const {
        const StartTag& start = subject.start;
        switch (part.kind) {
            case tag_name:
                return if_true(
                    part.tag == start.tag &&
                    (part.tag != unknown_tag || equal_ignoring_case(part.name, start.name)));
            case class_name:
            case id: {
                const std::string_view names = part.kind == id ? start.id : start.classes;
                budget.spend(names.size() / 16);
                return if_true(has_class(names, part.name, mode));
            }
            case attribute: {
                budget.spend(start.source.size() / 8);
                const auto value = Tokenizer::attribute(start.source, part.name);
                return if_true(value && relates(attribute_text(*value), part.relation, part.value));
            }
            case nth_child:
                return if_true(is_nth(part, static_cast<std::int64_t>(subject.position)));
            case nth_of_type:
                return if_true(is_nth(part, position_in_type(subject)));
            case any_of:
                return match_any(part.choices, subject);
            case none_of: {
                const Reach any = match_any(part.choices, subject);
                return any == Reach::perhaps ? any : if_true(any == Reach::never);
            }
            default:
                return part.kind == unknown ? Reach::perhaps : Reach::never;
        }
    }

    [[nodiscard]] Reach match_any(const std::vector<Selector>& choices,
                                  const Subject& subject) const {
        Reach reach = Reach::never;
        for (const Selector& choice : choices) {
            if (budget.spend(1)) reach = std::max(reach, match(choice.parts, subject));
        }
        return reach;
    }

    [[nodiscard]] std::int64_t position_in_type(const Subject& subject) const {
        std::int64_t count = 1;
        for (std::size_t earlier = 1; earlier < subject.position && !budget.is_spent(); ++earlier) {
            count += equal_ignoring_case(sibling(subject.depth, earlier).name, subject.start.name)
                         ? 1
                         : 0;
        }
        return count;
    }
};

}  // namespace

Reach match(const Selector& selector, const OpenElements& elements, css::Mode mode,
            Budget& budget) {
    const Matcher matcher{elements, mode, budget};
    return matcher.match(selector.parts, matcher.at_depth(elements.path().size() - 1));
}

std::string_view take_class(std::string_view& classes) {
    std::size_t start = 0;
    while (start < classes.size() && is_space(classes[start])) ++start;
    std::size_t end = start;
    while (end < classes.size() && !is_space(classes[end])) ++end;
    const std::string_view name = classes.substr(start, end - start);
    classes.remove_prefix(end);
    return name;
}

}  // namespace nearword::html
