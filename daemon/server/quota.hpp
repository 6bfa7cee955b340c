// Shares one listener's connections or bytes between its callers, so that none starves another.
// Each listener has its own, so no protocol starves another either.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>

namespace nearword {

class Quota {
public:
    // What `caller` may add. It never holds more than it leaves for the others, except for the
    // empty name: Postfix, which has the milter to itself.
    [[nodiscard]] std::size_t room_for(const std::string& caller, std::size_t limit) const {
        const std::size_t free = limit - std::min(limit, used_);
        if (caller.empty()) return free;
        const auto own = by_caller_.find(caller);
        const std::size_t held = own == by_caller_.end() ? 0 : own->second;
        return (free - std::min(free, held) + 1) / 2;
    }

    [[nodiscard]] bool is_crowded(std::size_t limit) const { return used_ > limit / 4; }

    void change(const std::string& caller, std::size_t before, std::size_t after) {
        used_ += after - before;
        if (!caller.empty() && (by_caller_[caller] += after - before) == 0)
            by_caller_.erase(caller);
    }

private:
    std::size_t used_ = 0;
    std::map<std::string, std::size_t> by_caller_;
};

}  // namespace nearword
