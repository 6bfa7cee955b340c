#include "daemon/senders/dns/resolver.hpp"

#include <algorithm>
#include <utility>

#include "daemon/senders/dns/exchange.hpp"

namespace nearword::dns {

Answers Resolver::ask(const std::vector<Question>& questions, const DnsSettings& settings,
                      Time deadline) {
    const Time now = std::chrono::steady_clock::now();
    Answers answers;
    std::vector<Question> unknown;
    std::unique_lock lock(mutex_);
    if (std::exchange(servers_, settings.servers) != settings.servers) cache_ = {};
    for (const Question& question : questions) {
        if (const Answer* answer = cache_.find(question, now)) {
            answers[question] = *answer;
            ++counts_.cached;
        } else {
            unknown.push_back(question);
        }
    }
    if (unknown.empty() || waiting_ == max_waiting) {
        counts_.failed += unknown.size();
        return answers;
    }

    ++waiting_;
    lock.unlock();
    Answers fresh =
        exchange(unknown, settings.servers,
                 std::min(deadline, now + std::chrono::milliseconds(settings.timeout_ms)));
    lock.lock();
    --waiting_;
    for (const auto& [question, answer] : fresh) {
        ++(answer.failed ? counts_.failed : counts_.answered);
        cache_.add(question, answer, now);
    }
    answers.merge(fresh);
    return answers;
}

}  // namespace nearword::dns
