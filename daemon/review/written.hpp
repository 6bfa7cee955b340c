// Times and shares as people write them. What cannot be read throws a Failure that says why.
#pragma once

#include <string>
#include <string_view>

#include "classifier/model/interval.hpp"
#include "daemon/store/decision.hpp"

namespace boost::json {
class object;
}

namespace nearword {

// "2h" or "3 days" ago, "today", "yesterday", or a date with or without a time and a zone. It is
// local time unless a zone is given, and a day alone means its start.
Moment parse_moment(std::string_view text, Moment now);

// "0.001" or "0.1%", from 0 to 1.
double parse_share(std::string_view text);

std::string local_time(Moment time);  // "2026-03-14 09:26:53"
std::string utc_time(Moment time);    // "2026-03-14T08:26:53.589Z"

std::string percent(double share);                    // "0.12%"
std::string percent_range(const Interval& interval);  // "0.05% to 0.3%"

std::string counted(std::size_t count, std::string_view noun);  // "1 day", "2 days"

boost::json::object rate_as_json(const Rate& rate);

}  // namespace nearword
