// Takes one person's labels or mail out of a state, and refits at once without a trial.
#pragma once

#include <cstddef>
#include <string>

#include "daemon/training/retraining.hpp"

namespace nearword {

struct Erasure {
    std::size_t samples = 0;
    std::size_t decisions = 0;
    Retraining retraining;
};

// Throws Failure, changing nothing, if this submitter has no labels.
Erasure withdraw_labels_of(const StateDirectory& state, const TrainingSettings& settings,
                           const std::string& submitter);

// Erases mail from or to the address, and all that it labelled, from the samples and the log. Only
// the identities stay, so that the mail is not learned again. Every earlier model is deleted, and
// the live one too if what is left cannot make another. If interrupted, it can be run again.
// Throws Failure, changing nothing, if no mail matches, no erasure is unfinished and not `force`.
Erasure erase_address(const StateDirectory& state, const TrainingSettings& settings,
                      const std::string& address, bool force);

}  // namespace nearword
