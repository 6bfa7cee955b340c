// Whether a model contradicts a label: the measure behind influence caps and promotion.
#pragma once

#include <memory>

#include "classifier/model/model.hpp"
#include "daemon/store/snapshot.hpp"

namespace nearword {

constexpr bool contradicts(double log_odds, Label label) {
    return (log_odds > 0) != (label == Label::spam);
}

inline bool contradicts(const Model& model, const Message& message, Label label) {
    return contradicts(model.judge(message, {.evidence = 0}).log_odds, label);
}

// The live model, without corrections, if it has learned enough to be asked; otherwise null.
inline std::shared_ptr<const Model> referee_of(const StateDirectory& state) {
    const std::shared_ptr<const Model> model = Snapshot::load(state)->model();
    return model && model->info().learned_enough() ? model : nullptr;
}

}  // namespace nearword
