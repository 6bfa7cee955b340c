// Alias tables, in the text form of virtual(5) or aliases(5).
#pragma once

#include <string_view>

#include "daemon/config/config.hpp"

namespace nearword {

// Names and targets come in lower case. As in Postfix, the first entry for a name counts. A target
// that is a file, a command or an include stays as a name that nobody has.
void read_aliases(std::string_view text, Aliases& aliases);

}  // namespace nearword
