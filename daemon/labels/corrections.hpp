// Makes corrections count before the next training. What it writes is derived and nothing else, so
// the next training repairs whatever a crash left behind.
#pragma once

#include <string_view>

#include "daemon/config/config.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// After this reader's labels or settings have changed; the administrator's name is empty.
void publish_corrections(const Store& store, const Config& config, std::string_view reader);

// After any other change. Corrections from an earlier release get their sketches here.
void publish_all_corrections(const Store& store, const Config& config);

}  // namespace nearword
