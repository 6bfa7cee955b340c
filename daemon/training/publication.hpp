// Carries stored labels to those who do not read the sample store.
#pragma once

#include <span>

#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {

// Rewrites the overlay from the corrections that the live model has not learned. The overlay is
// derived and nothing else, so whoever comes next repairs one that a crash left behind.
void publish_corrections(const StateDirectory& state, const TrainingSettings& settings,
                         SampleStore& store);

// Notes the present label of these samples in the decision log. Trouble there is only a warning.
void mark_decisions(const StateDirectory& state, SampleStore& store,
                    std::span<const SampleId> samples);

}  // namespace nearword
