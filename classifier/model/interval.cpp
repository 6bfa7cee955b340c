#include "classifier/model/interval.hpp"

#include <cassert>
#include <cmath>

namespace nearword {
namespace {

constexpr double tail = 0.025;

// The chance of at most `hits`, for a rate above hits / trials. There the terms only shrink, so
// they are summed relative to the first, until they no longer matter.
double chance_of_at_most(double hits, double trials, double rate) {
    const double log_first = std::lgamma(trials + 1) - std::lgamma(hits + 1) -
                             std::lgamma(trials - hits + 1) + hits * std::log(rate) +
                             (trials - hits) * std::log1p(-rate);
    double sum = 0;
    double term = 1;
    for (double count = hits; term > 1e-12; --count) {
        sum += term;
        term *= count / (trials - count + 1) * (1 - rate) / rate;
    }
    return std::exp(log_first) * sum;
}

double highest_rate(std::size_t hits, std::size_t trials) {
    if (hits == trials) return 1;
    Interval range{static_cast<double>(hits) / trials, 1};
    while (range.high - range.low > 1e-12) {
        const double middle = (range.low + range.high) / 2;
        (chance_of_at_most(hits, trials, middle) > tail ? range.low : range.high) = middle;
    }
    return range.high;
}

}  // namespace

Interval binomial_interval(std::size_t hits, std::size_t trials) {
    assert(hits <= trials);
    return {1 - highest_rate(trials - hits, trials), highest_rate(hits, trials)};
}

}  // namespace nearword
