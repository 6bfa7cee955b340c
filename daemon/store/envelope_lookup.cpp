#include "daemon/store/envelope_lookup.hpp"

#include <set>

#include "daemon/store/decision_query.hpp"

namespace nearword {

Envelope EnvelopeLookup::of(std::string_view identity) try {
    if (!usable_) return {};
    if (!log_) log_.emplace(store_.decisions());
    const std::vector<LoggedDecision> deliveries = find_decisions(
        *log_, {.identity = std::string(identity), .limit = DecisionLog::max_recipients});
    if (deliveries.empty()) return {};
    std::set<std::string> recipients;
    for (const LoggedDecision& delivery : deliveries) {
        if (recipients.size() >= DecisionLog::max_recipients) break;
        recipients.insert(delivery.recipients.begin(), delivery.recipients.end());
    }
    const LoggedDecision& first = deliveries.back();
    return {.client = first.client,
            .helo = first.helo,
            .sender = first.envelope_sender,
            .recipients = {recipients.begin(), recipients.end()},
            .login = first.login};
} catch (const Failure&) {
    usable_ = false;
    return {};
}

}  // namespace nearword
