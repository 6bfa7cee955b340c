#include "classifier/vectors/arithmetic.hpp"

#include <cassert>
#include <cmath>

#include "classifier/support/simd.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifier/vectors/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearword::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

float dot_floats(const float* a, const float* b, std::size_t size) {
    const Floats d;
    const std::size_t lanes = hn::Lanes(d);
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    std::size_t at = 0;
    for (; at + 2 * lanes <= size; at += 2 * lanes) {
        even = hn::MulAdd(hn::LoadU(d, a + at), hn::LoadU(d, b + at), even);
        odd = hn::MulAdd(hn::LoadU(d, a + at + lanes), hn::LoadU(d, b + at + lanes), odd);
    }
    float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
    for (; at < size; ++at) sum += a[at] * b[at];
    return sum;
}

HWY_INLINE auto load(const float* values) { return hn::LoadU(Floats(), values); }

HWY_INLINE auto load(const std::int8_t* values) {
    const auto bytes = hn::LoadU(hn::Rebind<std::int8_t, Floats>(), values);
    return hn::ConvertTo(Floats(), hn::PromoteTo(hn::RebindToSigned<Floats>(), bytes));
}

template <class Value>
HWY_INLINE void add_values(float* sum, float factor, const Value* vector, std::size_t size) {
    const Floats d;
    std::size_t at = 0;
    for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d))
        hn::StoreU(hn::MulAdd(hn::Set(d, factor), load(vector + at), load(sum + at)), d, sum + at);
    for (; at < size; ++at) sum[at] += factor * static_cast<float>(vector[at]);
}

void add_floats(float* sum, float factor, const float* vector, std::size_t size) {
    add_values(sum, factor, vector, size);
}

void add_bytes(float* sum, float factor, const std::int8_t* vector, std::size_t size) {
    add_values(sum, factor, vector, size);
}

void scale_floats(float* vector, float factor, std::size_t size) {
    const Floats d;
    std::size_t at = 0;
    for (; at + hn::Lanes(d) <= size; at += hn::Lanes(d))
        hn::StoreU(hn::Mul(hn::Set(d, factor), load(vector + at)), d, vector + at);
    for (; at < size; ++at) vector[at] *= factor;
}

}  // namespace nearword::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearword {

float dot(std::span<const float> a, std::span<const float> b) {
    assert(a.size() == b.size());
    return NEARWORD_KERNEL(dot_floats)(a.data(), b.data(), a.size());
}

void add_scaled(std::span<float> sum, float factor, std::span<const float> vector) {
    assert(sum.size() == vector.size());
    NEARWORD_KERNEL(add_floats)(sum.data(), factor, vector.data(), sum.size());
}

void add_scaled(std::span<float> sum, float factor, std::span<const std::int8_t> vector) {
    assert(sum.size() == vector.size());
    NEARWORD_KERNEL(add_bytes)(sum.data(), factor, vector.data(), sum.size());
}

bool normalise(std::span<float> vector) {
    const float square = dot(vector, vector);
    if (!std::isnormal(square)) return false;
    NEARWORD_KERNEL(scale_floats)(vector.data(), 1 / std::sqrt(square), vector.size());
    return true;
}

}  // namespace nearword
#endif
