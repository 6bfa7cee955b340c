// The [log] table of the config.
#pragma once

#include <cstdint>

namespace nearword {

struct LogSettings {
    bool enabled = true;
    std::int64_t keep_days = 90;
    std::int64_t keep_content_days = 14;
    std::int64_t max_mb = 4096;
};

}  // namespace nearword
