// Caps what one user can teach. An administrator's labels always weigh 1.
//
// A label that agrees with the model can hardly bend it, so the caps are on disputes. A few a day
// are corrections and count in full. Beyond that allowance their weight falls faster than their
// number grows, so that a flood teaches less than a trickle.
#pragma once

#include <span>

#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample_labels.hpp"

namespace nearword {

// Sets each lesson's weight. At 0 it is set aside.
void cap_influence(std::span<Lesson> lessons, const TrainingSettings& settings);

}  // namespace nearword
