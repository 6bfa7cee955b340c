#include "daemon/senders/dns/resolver.hpp"

#include <algorithm>
#include <utility>

#include "daemon/senders/dns/exchange.hpp"

namespace nearword::dns {

Answers Resolver::recall(std::vector<Question>& questions, const DnsSettings& settings) {
    Answers answers;
    if (questions.empty()) return answers;
    const Time now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    if (std::exchange(servers_, settings.servers) != settings.servers) cache_ = {};
    std::erase_if(questions, [&](const Question& question) {
        const Answer* answer = cache_.find(question, now);
        if (answer == nullptr) return false;
        answers[question] = *answer;
        ++counts_.cached;
        return true;
    });
    return answers;
}

Answers Resolver::ask(std::vector<Question> questions, const DnsSettings& settings, Time deadline) {
    Answers answers = recall(questions, settings);
    const Time now = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    if (questions.empty() || waiting_ == max_waiting) {
        counts_.failed += questions.size();
        return answers;
    }

    ++waiting_;
    lock.unlock();
    Answers fresh =
        exchange(questions, settings.servers,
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
