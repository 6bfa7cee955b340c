// Chooses a spam threshold from scores that the model gave to mail it had not learned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "classifier/model/interval.hpp"
#include "classifier/model/trade_off.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/model_store.hpp"

namespace nearword {

class HeldOutScores {
public:
    explicit HeldOutScores(std::span<const ScoredSample> samples);

    // A threshold is a probability.
    [[nodiscard]] Rate ham_lost(double threshold) const;
    [[nodiscard]] Rate spam_caught(double threshold) const;

    // The lowest round threshold, from 0.5 up, for which the whole interval of the ham lost is
    // within `max_ham_lost`. With too little ham for that it clears all the ham there is, and is
    // no lower than `current`.
    [[nodiscard]] double propose(double max_ham_lost, double current) const;

private:
    std::optional<TradeOff> errors_;  // nothing, and no trials, unless there are both classes
};

// How much ham, none of it lost, it takes to show so low a rate.
std::size_t ham_needed_for(double max_ham_lost);

// The few ham that outscore a quarter of the spam, worst first. Such ham is often mislabelled.
std::vector<ScoredSample> ham_like_spam(std::span<const ScoredSample> samples);

struct Crossing {
    std::int64_t messages = 0;
    std::int64_t labelled_ham = 0;
    std::int64_t labelled_spam = 0;
    std::vector<LoggedDecision> newest;  // a few
};

struct Replay {
    Crossing flagged;   // would have been spam
    Crossing released;  // would not
};

// What the threshold would have changed among the decisions since then for which `applies` holds.
Replay replay(DecisionLog& log, Moment since, double threshold,
              const std::function<bool(const LoggedDecision&)>& applies);

}  // namespace nearword
