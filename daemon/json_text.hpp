// JSON that is safe on a terminal too. Unlike Boost.JSON's own output it is always valid UTF-8,
// spells out every control character and change of writing direction, and writes 0.5 for 5E-1.
#pragma once

#include <string>
#include <string_view>

namespace boost::json {
class value;
}

namespace nearword {

std::string json_text(const boost::json::value& value);  // on one line

void append_json_string(std::string& json, std::string_view bytes);

}  // namespace nearword
