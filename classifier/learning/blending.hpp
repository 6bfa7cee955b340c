// Learns how to blend the base scores into calibrated log-odds.
#pragma once

#include <vector>

#include "classifier/learning/fit.hpp"

namespace nearword::learning {

// For too few messages to hold any out, and for given words alone.
inline constexpr Blend uncalibrated_blend{.factors = {.margin = 2, .mean = 5, .extremes = 2}};

SignalWeights fit_signals(const std::vector<Row>& rows);

// `held_out` has, for each row, the base scores of a fit that had not seen it.
Blend fit_blend(const std::vector<Row>& rows, const std::vector<BaseScores>& held_out,
                const SignalWeights& signals);

}  // namespace nearword::learning
