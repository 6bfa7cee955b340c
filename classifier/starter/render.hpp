// A record as mail, so that the starter corpus is read by the same parser as any other.
#pragma once

#include <string>

#include "classifier/starter/records.hpp"

namespace nearword::starter {

// The same record always gives the same bytes, whatever its label.
std::string render(const Record& record);

}  // namespace nearword::starter
