// What can be read of a config that has mistakes. A reload keeps the old settings after one, so the
// daemon may run on for weeks, and the commands that serve it must too.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/config/toml_file.hpp"

namespace nearword {

struct SalvagedConfig {
    Config config;                  // a value that cannot be read is left as it was before
    std::vector<Mistake> mistakes;  // in the order of their places

    // The config if it has no mistake; otherwise throws as throw_mistakes() does.
    Config sound() &&;
};

// Throws Failure (Exit::config) only if a file cannot be opened.
SalvagedConfig salvage_config(const Path& file);

// Whether a mistake may have hidden or spoiled the value of a setting, such as "labels.listen".
bool is_in_doubt(const std::string& setting, const std::vector<Mistake>& mistakes);

// Throws Failure (Exit::config) with a line for each.
[[noreturn]] void throw_mistakes(const std::vector<Mistake>& mistakes);

}  // namespace nearword
