// Three views of a message's terms, which fail in different ways, and their blend.
//
// Each view is a sum over terms, so every term has an exact share of the score.
#pragma once

#include <array>
#include <cmath>
#include <span>

#include "classifier/features/reading.hpp"

namespace nearword {

// What was learned of a term. Above zero leans spam.
struct Weights {
    float margin = 0;  // its weight in the linear classifier
    float lean = 0;    // the log-odds of a message that has it
};

struct WeighedTerm {
    Weights weights;
    Group group;
    std::uint8_t emphasis;
};

struct Opinions {
    static constexpr std::size_t count = 3;

    float margin = 0;    // of the linear classifier
    float mean = 0;      // the mean lean of the terms, the telling ones counting most
    float extremes = 0;  // of the few spammiest and hammiest terms, which length cannot dilute

    [[nodiscard]] std::array<double, count> values() const { return {margin, mean, extremes}; }
};

struct Blend {
    Opinions factors;
    float bias = 0;

    [[nodiscard]] double log_odds(const Opinions& opinions) const {
        return double{bias} + double{factors.margin} * opinions.margin +
               double{factors.mean} * opinions.mean + double{factors.extremes} * opinions.extremes;
    }
};

class TermTally {
public:
    // The arguments must outlive the TermTally.
    TermTally(std::span<const WeighedTerm> terms, const ByGroup<float>& scales);

    [[nodiscard]] const Opinions& opinions() const { return opinions_; }

    // The part of opinions() that is due to these weights, if the term at `index` has them.
    [[nodiscard]] Opinions share(std::size_t index, const Weights& weights) const;

private:
    static constexpr std::size_t extreme_terms = 5;  // on each side

    // The terms that lean furthest one way, the furthest first.
    struct Extremes {
        std::array<float, extreme_terms> strengths{};
        std::array<std::size_t, extreme_terms> indexes{};

        void offer(float strength, std::size_t index);
        [[nodiscard]] bool has(std::size_t index) const;
        [[nodiscard]] float mean() const;
    };

    std::span<const WeighedTerm> terms_;
    const ByGroup<float>& scales_;
    Opinions opinions_;
    float total_say_ = 0;
    Extremes spammiest_;
    Extremes hammiest_;
};

}  // namespace nearword
