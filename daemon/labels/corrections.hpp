// Makes corrections count before the next training.
#pragma once

#include "daemon/config/training_settings.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// Rewrites the overlay from the corrections that the live model has not learned. The overlay is
// derived and nothing else, so whoever comes next repairs one that a crash left behind.
void publish_corrections(const Store& store, const TrainingSettings& settings);

}  // namespace nearword
