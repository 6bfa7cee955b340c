#include "classifier/vectors/learning/gradient_step.hpp"

#include <array>

#include "classifier/support/simd.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifier/vectors/learning/gradient_step.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearword::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 8>;  // the loops take two of these at a time
using PerTarget = std::array<float, max_negatives + 1>;

HWY_INLINE void score(const float* word, std::span<float* const> targets, std::size_t dimensions,
                      PerTarget& scores) {
    const Floats d;
    const std::size_t lanes = hn::Lanes(d);
    for (std::size_t index = 0; index < targets.size(); ++index) {
        const float* target = targets[index];
        auto low = hn::Zero(d);
        auto high = hn::Zero(d);
        for (std::size_t at = 0; at < dimensions; at += 2 * lanes) {
            low = hn::MulAdd(hn::LoadU(d, word + at), hn::LoadU(d, target + at), low);
            high = hn::MulAdd(hn::LoadU(d, word + at + lanes), hn::LoadU(d, target + at + lanes),
                              high);
        }
        scores[index] = hn::GetLane(hn::SumOfLanes(d, hn::Add(low, high)));
    }
}

// rate * (label - sigmoid(score)), where only the first label is 1.
HWY_INLINE void to_gradients(const PerTarget& scores, std::size_t count, float rate,
                             PerTarget& gradients) {
    const Floats d;
    for (std::size_t at = 0; at < count; at += hn::Lanes(d)) {
        const auto bounded = hn::Clamp(hn::LoadU(d, &scores[at]), hn::Set(d, -20), hn::Set(d, 20));
        const auto divisor = hn::Add(hn::Set(d, 1), hn::Exp(d, hn::Neg(bounded)));
        hn::StoreU(hn::Div(hn::Set(d, -rate), divisor), d, &gradients[at]);
    }
    gradients[0] += rate;
}

HWY_INLINE void move(const ContextWord& word, std::span<float* const> targets,
                     std::size_t dimensions, const PerTarget& gradients) {
    const Floats d;
    const std::size_t lanes = hn::Lanes(d);
    for (std::size_t at = 0; at < dimensions; at += 2 * lanes) {
        const auto low = hn::LoadU(d, word.vector + at);
        const auto high = hn::LoadU(d, word.vector + at + lanes);
        auto new_low = low;
        auto new_high = high;
        for (std::size_t index = 0; index < targets.size(); ++index) {
            float* target = targets[index] + at;
            const auto gradient = hn::Set(d, gradients[index]);
            const auto target_low = hn::LoadU(d, target);
            const auto target_high = hn::LoadU(d, target + lanes);
            new_low = hn::MulAdd(gradient, target_low, new_low);
            new_high = hn::MulAdd(gradient, target_high, new_high);
            hn::StoreU(hn::MulAdd(gradient, low, target_low), d, target);
            hn::StoreU(hn::MulAdd(gradient, high, target_high), d, target + lanes);
        }
        if (word.fixed) continue;
        hn::StoreU(new_low, d, word.vector + at);
        hn::StoreU(new_high, d, word.vector + at + lanes);
    }
}

void step(std::span<const ContextWord> context, std::span<float* const> targets,
          std::size_t dimensions, float rate) {
    PerTarget scores{};
    PerTarget gradients{};
    for (const ContextWord& word : context) {
        score(word.vector, targets, dimensions, scores);
        to_gradients(scores, targets.size(), rate, gradients);
        move(word, targets, dimensions, gradients);
    }
}

}  // namespace nearword::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearword {

void gradient_step(std::span<const ContextWord> context, std::span<float* const> targets,
                   std::size_t dimensions, float rate) {
    NEARWORD_KERNEL(step)(context, targets, dimensions, rate);
}

}  // namespace nearword
#endif
