// Answers, each kept for its TTL. Failures are not kept. It is for one thread at a time.
#pragma once

#include <chrono>
#include <map>
#include <utility>

#include "daemon/senders/dns/answer.hpp"

namespace nearword::dns {

class Cache {
public:
    static constexpr std::size_t max_entries = 8192;  // then the older half goes

    [[nodiscard]] const Answer* find(const Question& question, Time now) const {
        for (const Entries* entries : {&newer_, &older_}) {
            const auto found = entries->find(question);
            if (found == entries->end()) continue;
            return now < found->second.expiry ? &found->second.answer : nullptr;
        }
        return nullptr;
    }

    void add(const Question& question, const Answer& answer, Time now) {
        if (answer.failed) return;
        if (newer_.size() == max_entries / 2) older_ = std::exchange(newer_, {});
        newer_[question] = {answer, now + answer.ttl};
    }

private:
    struct Entry {
        Answer answer;
        Time expiry;
    };
    using Entries = std::map<Question, Entry>;

    Entries newer_;
    Entries older_;
};

}  // namespace nearword::dns
