// The decisions whose labels would teach the most: those nearest their spam threshold.
#pragma once

#include <cstddef>
#include <vector>

#include "daemon/store/decision_log.hpp"

namespace nearword {

inline constexpr std::size_t max_label_group = 50;

// Near-duplicates, such as the copies of one campaign. The first is the most doubtful.
using LabelGroup = std::vector<LoggedDecision>;

// Of the latest unlabelled decisions whose content is kept, the most worthwhile groups first.
std::vector<LabelGroup> worth_labelling(DecisionLog& log, std::size_t limit);

}  // namespace nearword
