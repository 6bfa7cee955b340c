// Changes a state's vectors, and with them its model.
#pragma once

#include <memory>

#include "classifier/model/model.hpp"
#include "daemon/config/training_settings.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

// Stores the table, makes a model fitted with it live without a trial, and makes the table current.
// Returns null, with only the table changed, if the live model has this table already or was
// imported, or if a class has no samples.
std::shared_ptr<const Model> rebuild_model(const StateDirectory& state,
                                           const TrainingSettings& settings,
                                           const std::shared_ptr<const VectorTable>& vectors);

}  // namespace nearword
