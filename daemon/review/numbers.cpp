#include "daemon/review/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/json/object.hpp>
#include <fmt/core.h>

#include "classifier/text/ascii.hpp"

namespace nearword {

Failure unreadable(std::string_view text, std::string_view advice) {
    return {Exit::usage, fmt::format("cannot read '{}': {}", text, advice)};
}

std::optional<double> take_number(std::string_view& text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
    text = trimmed(text.substr(end - text.data()));
    return number;
}

void refuse_decimal_comma(std::string_view text) {
    const std::size_t comma = text.find_first_not_of("0123456789");
    if (comma != std::string_view::npos && text[comma] == ',') {
        throw unreadable(text, "write a decimal point, not a comma");
    }
}

double parse_share(std::string_view text) {
    std::string_view rest = trimmed(text);
    refuse_decimal_comma(rest);
    const std::optional<double> number = take_number(rest);
    const double share = number.value_or(-1) / (rest == "%" ? 100 : 1);
    if (share < 0 || share > 1 || !(rest.empty() || rest == "%")) {
        throw unreadable(text, "give a number from 0 to 1, or a percentage such as 0.1%");
    }
    return share;
}

std::string percent(double share) {
    if (share >= 0.1)
        return share == 1 ? "100%" : fmt::format("{:.1f}%", std::min(99.9, 100 * share));
    return fmt::format("{:.2g}%", 100 * share);
}

std::string percent_range(const Interval& interval) {
    return percent(interval.low) + " to " + percent(interval.high);
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

boost::json::object rate_as_json(const Rate& rate) {
    const Interval interval = rate.interval();
    return {{"count", rate.hits},
            {"of", rate.trials},
            {"share", rate.share()},
            {"low", interval.low},
            {"high", interval.high}};
}

}  // namespace nearword
