// Three views of a message's terms, which fail in different ways, and their blend.
//
// Each view is a sum over terms, so every term has an exact share of the score.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "classifier/features/features.hpp"

namespace nearword {

// What was learned of a term. Above zero means spam.
struct Weights {
    float margin = 0;     // its weight in the linear classifier
    float log_ratio = 0;  // the log-odds of a message that has it
};

// The weights of a text's terms and then of its facts, as columns, so that SIMD can sum them.
struct WeightColumns {
    std::vector<float> margins;
    std::vector<float> log_ratios;

    [[nodiscard]] std::size_t size() const { return margins.size(); }
    Weights operator[](std::size_t term) const { return {margins[term], log_ratios[term]}; }
};

// How much each of those terms counts, whichever model weighs them.
struct TermFactors {
    std::vector<float> values;     // for the margin
    std::vector<float> relevance;  // for the mean

    void read(const Features& features);  // replaces what was here, and reuses its memory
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
    // The arguments must outlive the TermScorer. `weights` may end before the facts, or be empty.
    TermScorer(const Features& features, const TermFactors& factors, const WeightColumns& weights);

    [[nodiscard]] const BaseScores& scores() const { return scores_; }

    // The part of scores() that is due to these weights, which are part of the term's at `index`.
    [[nodiscard]] BaseScores share(std::size_t index, const Weights& weights) const;

    // Adds each term's whole share, blended with these factors.
    void add_shares(const Blend& blend, float factor, std::span<float> shares) const;

private:
    static constexpr std::size_t extreme_terms = 8;  // on each side

    // The terms that point furthest one way, the furthest first.
    class Extremes {
    public:
        void offer(float strength, std::uint32_t index);
        [[nodiscard]] float weakest() const { return strength_of(ranks_.back()); }
        [[nodiscard]] bool has(float strength, std::uint32_t index) const;
        [[nodiscard]] float mean() const;
        void add_shares(float factor, std::span<float> shares) const;

    private:
        // Orders as the strength does, and then puts the earlier term first.
        using Rank = std::uint64_t;
        static Rank rank_of(float strength, std::uint32_t index);
        static float strength_of(Rank rank);

        std::array<Rank, extreme_terms> ranks_{};
    };

    void find_extremes(std::size_t first, std::size_t last);

    const TermFactors& factors_;
    const WeightColumns& weights_;
    BaseScores scores_;
    float total_importance_ = 0;
    Extremes spammiest_;
    Extremes hammiest_;
};

}  // namespace nearword
