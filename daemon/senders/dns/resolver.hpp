// Asks DNS and remembers its answers. Any thread may call it.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/config/sender_settings.hpp"
#include "daemon/senders/dns/cache.hpp"

namespace nearword::dns {

class Resolver {
public:
    // Callers that wait at once. Further ones get only what is cached, so that a dead server
    // cannot tie up all of the daemon's threads.
    static constexpr std::size_t max_waiting = 48;

    struct Counts {
        std::atomic<std::uint64_t> cached{};
        std::atomic<std::uint64_t> answered{};
        std::atomic<std::uint64_t> failed{};
    };

    // Takes out the questions that the cache can answer. It never waits.
    Answers recall(std::vector<Question>& questions, const DnsSettings& settings);

    // Waits for dns.timeout_ms at most, and not past `deadline`. Whatever goes wrong shows as a
    // failed answer.
    Answers ask(std::vector<Question> questions, const DnsSettings& settings,
                Time deadline = Time::max());

    [[nodiscard]] const Counts& counts() const { return counts_; }

private:
    Counts counts_;
    std::mutex mutex_;
    Cache cache_;
    std::vector<std::string> servers_;  // whose answers the cache holds
    std::size_t waiting_ = 0;
};

}  // namespace nearword::dns
