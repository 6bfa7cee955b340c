// Numbers and shares as people write them. What cannot be read throws a Failure that says why.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "classifier/model/interval.hpp"
#include "classifier/support/failure.hpp"

namespace boost::json {
class object;
}

namespace nearword {

Failure unreadable(std::string_view text, std::string_view advice);
std::optional<double> take_number(std::string_view& text);  // that it starts with
void refuse_decimal_comma(std::string_view text);

// "0.001" or "0.1%", from 0 to 1.
double parse_share(std::string_view text);

std::string percent(double share);                    // "0.12%"
std::string percent_range(const Interval& interval);  // "0.05% to 0.3%"

std::string counted(std::size_t count, std::string_view noun);  // "1 day", "2 days"

boost::json::object rate_as_json(const Rate& rate);

}  // namespace nearword
