// The inner loop of skip-gram, on the widest SIMD that the processor has.
#pragma once

#include <cstddef>
#include <span>

namespace nearword {

inline constexpr std::size_t max_negatives = 31;

struct ContextWord {
    float* vector;
    bool fixed;  // it teaches, but does not move
};

// One step of logistic regression for each context word, towards targets[0] and away from the
// other targets. `dimensions` is a multiple of 16.
void gradient_step(std::span<const ContextWord> context, std::span<float* const> targets,
                   std::size_t dimensions, float rate);

}  // namespace nearword
