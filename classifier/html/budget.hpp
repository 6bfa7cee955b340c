// The work that the styles of one page may take, so that time stays linear in its size.
#pragma once

#include <algorithm>
#include <cstddef>

namespace nearword::html {

// A step is about one comparison of a selector with an element.
class Budget {
public:
    Budget(std::size_t page_bytes, std::size_t most_steps)
        : left_(std::min(least_steps + steps_per_byte * page_bytes, most_steps)) {}

    // Returns whether any is left.
    bool spend(std::size_t steps) {
        left_ -= std::min(left_, steps);
        return left_ > 0;
    }
    void spend_on_text(std::size_t bytes) { spend(3 + bytes / 4); }
    void spend_all() { left_ = 0; }
    [[nodiscard]] bool is_spent() const { return left_ == 0; }

private:
    static constexpr std::size_t least_steps = 100'000;
    static constexpr std::size_t steps_per_byte = 8;

    std::size_t left_;
};

}  // namespace nearword::html
