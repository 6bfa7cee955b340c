// Derives the live model from the stored samples.
#pragma once

#include <memory>

#include "classifier/model/model.hpp"
#include "daemon/store/state_directory.hpp"
#include "daemon/training/settings.hpp"

namespace nearword {

// Fits with these vectors and makes the result live, without a trial. The table must be findable
// by its fingerprint already. Returns null, changing nothing, unless both classes are stored.
std::shared_ptr<const Model> rebuild_model(const StateDirectory& state,
                                           const TrainingSettings& settings,
                                           const std::shared_ptr<const VectorTable>& vectors);

}  // namespace nearword
