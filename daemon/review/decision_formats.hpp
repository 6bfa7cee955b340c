// A decision as JSON, as CSV and for a terminal. In each, what a sender wrote stays text.
#pragma once

#include <optional>
#include <string>

#include <boost/json/object.hpp>

#include "daemon/store/decision.hpp"

namespace nearword {

// `similarity` is given in a search by meaning. Evidence is included where it was loaded.
boost::json::object decision_as_json(const LoggedDecision& decision,
                                     std::optional<double> similarity = {});

// These end in a newline.
std::string csv_heading(bool with_similarity);
std::string csv_row(const LoggedDecision& decision, std::optional<double> similarity);
std::string table_heading(bool with_similarity);
std::string table_row(const LoggedDecision& decision, std::optional<double> similarity);
std::string decision_in_full(const LoggedDecision& decision);

}  // namespace nearword
