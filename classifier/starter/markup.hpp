// A record's body, whose markup starter/README.md describes, as the text of a part.
#pragma once

#include <string>

#include "classifier/starter/records.hpp"
#include "classifier/starter/style.hpp"

namespace nearword::starter {

std::string as_plain_text(const Record& record, Style& style);
std::string as_html(const Record& record, Style& style);

}  // namespace nearword::starter
