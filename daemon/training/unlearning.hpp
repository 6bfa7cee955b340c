// Takes messages, one user's labels or one person's mail out of a store, wholly or not at all.
#pragma once

#include <span>

#include "daemon/training/refit.hpp"

namespace nearword {

// Drops these messages and all their labels, and keeps later trainings from picking them up again.
// Returns how many had a label. The live model knows them until the next training.
std::size_t forget_messages(const TrainingSession& session,
                            std::span<const std::string> identities);

struct UnlearningOptions {
    bool force = false;    // even if that guts the model, or if nothing matches an address
    bool dry_run = false;  // only count
};

struct Unlearning {
    std::size_t ham = 0;
    std::size_t spam = 0;
    std::size_t decisions = 0;
    bool needs_force = false;
    Refit refitted;  // at once and without a trial
};

// Throws Failure if this submitter has no labels.
Unlearning withdraw_submitter(const TrainingSession& session, const std::string& submitter,
                              const UnlearningOptions& options);

// Only the identities of the person's mail stay, so that it is not learned again. Every earlier
// model is deleted, and the live one too if what is left cannot make another.
Unlearning erase_person(const TrainingSession& session, const std::string& address,
                        const UnlearningOptions& options);

}  // namespace nearword
