// Derives a model from the stored samples and, if it passes its trial, makes it live.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "daemon/config/training_settings.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {

struct RetrainingOptions {
    std::shared_ptr<const VectorTable> vectors;  // null: the plain word-counting filter
    bool force = false;                          // fit even if nothing changed, and skip the trial
    std::function<void(double)> progress;
};

struct Retraining {
    enum class Outcome { promoted, unchanged, refused, class_missing };
    Outcome outcome = Outcome::promoted;
    std::string reason;                         // for the last two
    std::shared_ptr<const Model> model;         // the live one, for the first two
    std::map<std::string, std::size_t> capped;  // labels that count for less, by submitter
};

Retraining retrain(const StateDirectory& state, const TrainingLock& lock, SampleStore& store,
                   const TrainingSettings& settings, const RetrainingOptions& options);

}  // namespace nearword
