// A change to several parts of the store at once, which happens wholly or not at all.
//
// Whatever needs room or a lock is prepared first, out of sight. One transaction on the samples is
// then the point of commitment, and it also records the steps that are left. These can be repeated,
// so after a crash the next process to open the store runs them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/model_store.hpp"

namespace nearword {

class SampleStore;

// What is left to do once the samples have changed.
struct ChangeSteps {
    std::optional<std::string> live_model;  // its id; empty for no model
    std::vector<std::string> kept_models;   // beside a `live_model`; all others are deleted
    std::optional<std::string> vectors;     // the fingerprint of the table to make current
    std::vector<std::int64_t> relabelled;   // samples, for the log to show their labels
    std::vector<std::int64_t> erased_decisions;
    bool scrub = false;  // leave no trace of what was deleted

    static std::optional<ChangeSteps> read(SampleStore& samples);
    void write(SampleStore& samples) const;
};

struct Change {
    std::function<void(SampleStore&)> edit_samples;
    std::shared_ptr<const Model> new_model;
    Provenance provenance;  // of the new model
    ChangeSteps steps;
};

}  // namespace nearword
