#include "daemon/senders/outgoing_limits.hpp"

#include <array>

#include "classifier/text/ascii.hpp"

namespace nearword {

using namespace std::chrono_literals;

std::string_view name_of(OutgoingLimit limit) {
    constexpr std::array names{"messages_per_hour", "recipients_per_hour", "spam_per_hour"};
    return names.at(static_cast<std::size_t>(limit));
}

std::optional<OutgoingLimit> OutgoingLimits::admit(const Sending& sending,
                                                   const OutgoingSettings& limits, Time now) {
    const std::lock_guard lock(mutex_);
    if (now - last_sweep_ >= 1min) {
        forget_before(now - 1h);
        last_sweep_ = now;
    }
    std::deque<Minute>& minutes = by_login_[lowered(sending.login)];
    Minute hour{.messages = 1, .recipients = sending.recipients, .spam = sending.is_spam ? 1 : 0};
    for (const Minute& minute : minutes) {
        hour.messages += minute.messages;
        hour.recipients += minute.recipients;
        hour.spam += minute.spam;
    }
    std::optional<OutgoingLimit> passed;
    if (hour.messages > limits.messages_per_hour) passed = OutgoingLimit::messages;
    if (hour.recipients > limits.recipients_per_hour) passed = OutgoingLimit::recipients;
    if (sending.is_spam && hour.spam > limits.spam_per_hour) passed = OutgoingLimit::spam;
    if (passed && limits.enforce) return passed;

    if (minutes.empty() || now - minutes.back().start >= 1min) minutes.push_back({now});
    ++minutes.back().messages;
    minutes.back().recipients += sending.recipients;
    minutes.back().spam += sending.is_spam ? 1 : 0;
    return passed;
}

void OutgoingLimits::forget_before(Time time) {
    for (auto& [login, minutes] : by_login_) {
        while (!minutes.empty() && minutes.front().start <= time) minutes.pop_front();
    }
    std::erase_if(by_login_, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace nearword
