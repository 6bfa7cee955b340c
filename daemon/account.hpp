#pragma once

#include <string>

namespace nearword {

// Its name, or "uid-N" if it has none. This may wait for a directory server.
std::string account_of(unsigned uid);

}  // namespace nearword
