// How far a counted rate, such as the share of ham lost, can be trusted.
#pragma once

#include <cstddef>

namespace nearword {

struct Interval {
    double low = 0;
    double high = 1;
};

// The exact (Clopper-Pearson) 95% interval for a rate seen `hits` times in `trials`. Unlike the
// normal approximation it holds for rare events, and for none at all.
Interval binomial_interval(std::size_t hits, std::size_t trials);

struct Rate {
    std::size_t hits = 0;
    std::size_t trials = 0;

    [[nodiscard]] double share() const {
        return trials == 0 ? 0 : static_cast<double>(hits) / trials;
    }
    [[nodiscard]] Interval interval() const { return binomial_interval(hits, trials); }
};

}  // namespace nearword
