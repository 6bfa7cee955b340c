// Which samples the store's limits take away. It stores nothing.
//
// Age counts from when a sample was stored or last corrected. Since the clock may be wrong and new
// mail may have stopped, age alone never empties a class: expiry is announced four weeks ahead,
// and then a sample goes when a new one of its class takes its place. Only a large class shrinks
// without that, and slowly.
//
// For size, the fuller class gives way, the oldest mail first and corrections last. Neither limit
// takes a class below what a model needs to have learned enough.
#pragma once

#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample.hpp"

namespace nearword {

inline constexpr std::int64_t expiry_notice_days = 28;

struct RetentionInput {
    std::int64_t now = 0;
    std::optional<std::int64_t> announced;  // as the last training left it
    std::optional<SampleId> last_learned;   // by the live model; later samples are new
    bool expire_all = false;                // the administrator asks for it
};

struct RetentionPlan {
    std::vector<Example> expired;
    std::vector<Example> over_size;
    std::size_t due = 0;  // past their age or within the notice of it, and kept for now
    std::optional<std::int64_t> announced;
};

RetentionPlan plan_retention(std::vector<Example> examples, const TrainingSettings& settings,
                             const RetentionInput& input);

}  // namespace nearword
