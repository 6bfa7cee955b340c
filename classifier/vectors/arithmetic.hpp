// Float vectors of any equal length, on the widest SIMD that the processor has.
// The last bits of a sum depend on that width.
#pragma once

#include <cstdint>
#include <span>

namespace nearword {

float dot(std::span<const float> a, std::span<const float> b);

// sum += factor * vector
void add_scaled(std::span<float> sum, float factor, std::span<const float> vector);
void add_scaled(std::span<float> sum, float factor, std::span<const std::int8_t> vector);

// Scales to length 1. False, and no change, if the vector has no direction.
bool normalise(std::span<float> vector);

}  // namespace nearword
