// Makes a model live that was not fitted just now: an earlier one, or another host's.
#pragma once

#include "daemon/store/bundle.hpp"
#include "daemon/training/session.hpp"

namespace nearword {

inline constexpr std::string_view export_kind = "model";

// To this id, or if it is empty, to the model before the live one.
std::shared_ptr<const Model> roll_back(const TrainingSession& session, const std::string& id);

// The live model and its vectors, and nothing of the samples.
void export_model(const Store& store, BundleWriter& exported);
std::shared_ptr<const Model> import_model(const TrainingSession& session, const Bundle& exported);

}  // namespace nearword
