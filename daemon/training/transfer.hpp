// Copies a whole state, or only its model, to a file and back, while the daemon runs.
#pragma once

#include <memory>
#include <string_view>

#include "classifier/model/model.hpp"
#include "daemon/config/training_settings.hpp"
#include "daemon/store/state_directory.hpp"
#include "daemon/training/bundle.hpp"

namespace nearword {

inline constexpr std::string_view backup_kind = "backup";
inline constexpr std::string_view export_kind = "model";

// Samples, decisions, models and vectors. It needs room in the state for a copy of one database.
// A damaged log is only a warning, and an empty one takes its place.
void back_up(const StateDirectory& state, BundleWriter& backup);

// Replaces the samples, the decisions and the live model. If interrupted, it can be run again.
void restore(const StateDirectory& state, const TrainingSettings& settings, const Bundle& backup);

// The live model and its vectors, and nothing of the samples.
void export_model(const StateDirectory& state, BundleWriter& exported);
std::shared_ptr<const Model> import_model(const StateDirectory& state,
                                          const TrainingSettings& settings, const Bundle& exported);

}  // namespace nearword
