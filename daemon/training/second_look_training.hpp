// Derives the live model's second look from the samples that the model learned.
#pragma once

#include "daemon/training/session.hpp"

namespace nearword {

// The newest of each class are used. Each is encoded once, and not again by later trainings.
inline constexpr std::size_t max_look_samples = 2000;

// Says whether the live model has one afterwards: it needs an encoder and enough samples.
// A failure is only a warning, as the model works without it.
bool learn_second_look(const TrainingSession& session);

}  // namespace nearword
