// The settings as text.
#pragma once

#include <string>

#include "daemon/config/config.hpp"

namespace nearword {

// TOML that reads back as the same settings. A value that a file set says where.
std::string dump_config(Config config, bool only_set_in_files);

// Every setting with its default and explanation: etc/nearword.toml, and nearword.toml(5).
std::string annotated_defaults();
std::string manual_page();

// The keys that differ and that only a restart applies.
Strings changes_needing_restart(Config running, Config wanted);

}  // namespace nearword
