#include "classifier/css/variables.hpp"

#include "classifier/css/syntax.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::css {
namespace {

constexpr int max_nesting = 8;
constexpr std::size_t max_steps = 100'000;  // of one call: variables can double each other

// Where the next "var(" starts, or css.size().
std::size_t find_use(std::string_view css) {
    for (std::size_t at = 2;; ++at) {
        at = find_where(
            css, at, [](Bytes here, Bytes next) { return ((here | 0x20) == 'r') & (next == '('); });
        if (at == css.size()) return at;
        if (starts_ignoring_case(css.substr(at - 2), "var(")) return at - 2;
    }
}

}  // namespace

bool Variables::occur_in(std::string_view css) { return find_pair(css, 0, '-', '-') < css.size(); }

void Variables::leave(std::size_t depth) {
    while (!variables_.empty() && variables_.back().depth >= depth) variables_.pop_back();
}

void Variables::define(std::string_view css, std::size_t depth) {
    while (!css.empty()) {
        std::string_view value = take_piece(css, ';');
        if (!value.starts_with("--")) continue;
        const std::string_view name = trimmed(take_until(value, ':'));
        variables_.push_back(
            {std::string(name), std::string(trimmed(take_until(value, '!'))), depth});
    }
}

std::string Variables::substituted(std::string_view css, std::size_t& steps) const {
    std::string result;
    std::size_t left = max_steps;
    append_substituted(css, 0, result, left);
    steps += left == 0 ? SIZE_MAX / 1024 : max_steps - left;
    return result;
}

void Variables::append_substituted(std::string_view css, int nesting, std::string& result,
                                   std::size_t& left) const {
    left -= nesting == max_nesting ? left : std::min(left, css.size() / 8 + 1);
    while (left > 0 && !css.empty()) {
        const std::size_t use = find_use(css);
        result += css.substr(0, use);
        if (use == css.size()) return;
        css.remove_prefix(use + 3);
        std::string_view fallback = take_bracketed(css);
        const std::string_view name = take_piece(fallback, ',');
        const auto found =
            std::find_if(variables_.rbegin(), variables_.rend(),
                         [&](const Variable& variable) { return variable.name == name; });
        left -= std::min<std::size_t>(left, (found - variables_.rbegin()) / 8);
        const std::string_view value =
            found != variables_.rend() ? std::string_view(found->value) : fallback;
        append_substituted(value.empty() ? "unset" : value, nesting + 1, result, left);
    }
}

}  // namespace nearword::css
