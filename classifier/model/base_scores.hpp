// Three views of a message's terms, which fail in different ways, and their blend.
//
// Each view is a sum over terms, so every term has an exact share of the score.
#pragma once

#include <array>
#include <cmath>
#include <span>

#include "classifier/features/features.hpp"

namespace nearword {

// What was learned of a term. Above zero means spam.
struct Weights {
    float margin = 0;     // its weight in the linear classifier
    float log_ratio = 0;  // the log-odds of a message that has it

    Weights& operator+=(const Weights& other) {
        margin += other.margin;
        log_ratio += other.log_ratio;
        return *this;
    }
};

struct WeightedTerm {
    Weights weights;
    Group group;
    std::uint8_t emphasis;
};

struct BaseScores {
    static constexpr std::size_t count = 3;

    float margin = 0;    // of the linear classifier
    float mean = 0;      // the mean log ratio of the terms, the telling ones counting most
    float extremes = 0;  // of the few spammiest and hammiest terms, which length cannot dilute

    [[nodiscard]] std::array<double, count> values() const { return {margin, mean, extremes}; }
};

struct Blend {
    BaseScores factors;
    float bias = 0;

    [[nodiscard]] double weighted_sum(const BaseScores& scores) const {
        return double{factors.margin} * scores.margin + double{factors.mean} * scores.mean +
               double{factors.extremes} * scores.extremes;
    }
    [[nodiscard]] double log_odds(const BaseScores& scores) const {
        return bias + weighted_sum(scores);
    }
};

class TermScorer {
public:
    // The arguments must outlive the TermScorer.
    TermScorer(std::span<const WeightedTerm> terms, const ByGroup<float>& scales);

    [[nodiscard]] const BaseScores& scores() const { return scores_; }

    // The part of scores() that is due to these weights, which are part of the term's at `index`.
    [[nodiscard]] BaseScores share(std::size_t index, const Weights& weights) const;

private:
    static constexpr std::size_t extreme_terms = 8;  // on each side

    // The terms that point furthest one way, the furthest first.
    struct Extremes {
        std::array<float, extreme_terms> strengths{};
        std::array<std::size_t, extreme_terms> indexes{};

        void offer(float strength, std::size_t index);
        [[nodiscard]] bool has(std::size_t index) const;
        [[nodiscard]] float mean() const;
    };

    std::span<const WeightedTerm> terms_;
    const ByGroup<float>& scales_;
    BaseScores scores_;
    float total_importance_ = 0;
    Extremes spammiest_;
    Extremes hammiest_;
};

}  // namespace nearword
