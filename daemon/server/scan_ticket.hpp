// A scan, and the race between the thread that runs it and its deadline.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "daemon/server/session.hpp"

namespace nearword {

struct ScanTicket {
    std::shared_ptr<Scan> scan;
    std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
    std::atomic<bool> claimed = false;

    // Each returns the reply, or nothing if the other has given one. Nor is there one yet if the
    // scan must wait and may not.
    std::optional<std::string> run(bool may_wait) {
        try {
            if (!scan->run(may_wait)) return std::nullopt;
        } catch (const std::exception& error) {
            return give_up(error.what());
        }
        if (claimed.exchange(true)) return std::nullopt;
        return scan->answer();
    }

    std::optional<std::string> give_up(std::string_view cause) {
        if (claimed.exchange(true)) return std::nullopt;
        return scan->give_up(cause);
    }
};

}  // namespace nearword
