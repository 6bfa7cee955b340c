// Caps what one user can teach. An administrator's labels always weigh 1.
//
// A label that agrees with the model can hardly bend it, so the caps are on those that contradict
// it. A few a day are corrections and count in full. Beyond that allowance their weight falls
// faster than their number grows, so that a flood teaches less than a trickle.
#pragma once

#include <memory>
#include <span>

#include "classifier/model/model.hpp"
#include "daemon/config/config.hpp"
#include "daemon/store/sample.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

constexpr bool contradicts(double log_odds, Label label) {
    return (log_odds > 0) != (label == Label::spam);
}

// A move to Junk goes against the model unless the model would have put the message there itself.
inline bool is_against_model(double log_odds, Label label) {
    return label == Label::spam ? log_odds < log_odds_of(Thresholds().spam) : log_odds > 0;
}

inline double log_odds_under(const Model& model, const Message& message) {
    return model.judge(message, {.evidence = 0}).log_odds;
}

// The live model, without corrections, if it has learned enough to check labels; otherwise null.
std::shared_ptr<const Model> reliable_model(const Store& store);

// Sets each example's weight. At 0 it is set aside.
void cap_influence(std::span<Example> examples, const TrainingSettings& settings);

}  // namespace nearword
