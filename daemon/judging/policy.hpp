// What shall be done? The settings answer: lists, then thresholds.
#pragma once

#include <optional>
#include <string_view>

#include "daemon/judging/delivery.hpp"

namespace nearword {

// Those of the address, else of its domain, else the global ones.
const Thresholds& thresholds_for(const Config& config, std::string_view recipient);

// Whether From is in lists.allow_senders, proven or not.
bool is_allowed_sender(const Config& config, const Message& message);

// Without a verdict the message is unjudged, unless a list or GTUBE settles it.
Decision apply_policy(const Config& config, const Delivery& delivery,
                      std::optional<Verdict> verdict);

}  // namespace nearword
