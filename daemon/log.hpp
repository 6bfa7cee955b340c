// The program's own log lines, on standard error. Control characters are escaped.
#pragma once

#include <string_view>

namespace nearword {

void log_info(std::string_view line);
void log_warning(std::string_view line);  // we carry on as before
void log_error(std::string_view line);    // we carry on, but part of the job is not done

}  // namespace nearword
