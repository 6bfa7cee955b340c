// Learns how to blend the base scores, the starter model and identity into calibrated log-odds.
#pragma once

#include <vector>

#include "classifier/mail/label.hpp"
#include "classifier/model/calibration.hpp"

namespace nearword::learning {

// A sample as scored by a fit that had not seen it.
struct HeldOut {
    Label label;
    float weight;
    std::vector<Predictors> texts;  // the whole visible text first
};

// With no rows, as for given words alone, only the words and the signals count.
Calibration calibrate(const std::vector<HeldOut>& rows, const std::vector<Predictors>& starter_ham);

}  // namespace nearword::learning
