// Makes every direction of a set of vectors vary equally. Without it a linear learner sees little
// but the few directions that all words share, such as how common they are.
#pragma once

#include <span>
#include <vector>

namespace nearword::learning {

class Whitening {
public:
    Whitening() = default;
    // The vectors lie end to end. Afterwards they have a mean square length of 1.
    Whitening(std::span<const float> vectors, std::size_t dimensions);

    [[nodiscard]] std::span<const float> mean() const { return mean_; }

    // The map is symmetric, so it also takes weights learned on whitened vectors back.
    [[nodiscard]] std::vector<float> apply(std::span<const float> centred) const;

private:
    std::vector<float> mean_;
    std::vector<float> matrix_;
};

}  // namespace nearword::learning
