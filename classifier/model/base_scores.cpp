#include "classifier/model/base_scores.hpp"

#include <numeric>
#include <utility>

namespace nearword {
namespace {

constexpr float neutral_importance = 2.0F;  // pulls the mean of a few terms towards zero

// Good words are easier to add to a spam than bad ones are to leave out.
constexpr float hammiest_discount = 0.6F;

float importance_of(const WeightedTerm& term) {
    // Pairs and facts say much the same as the words do, so they count for less.
    static constexpr ByGroup<float> by_group{{1, 0.4F, 0.5F, 0.5F, 0.3F, 0.3F, 0.2F}};
    return by_group[term.group] * (term.emphasis * (1 / full_emphasis)) *
           std::abs(term.weights.log_ratio);
}

}  // namespace

void TermScorer::Extremes::offer(float strength, std::size_t index) {
    for (std::size_t place = 0; place < extreme_terms; ++place) {
        if (strength <= strengths[place]) continue;
        std::swap(strength, strengths[place]);
        std::swap(index, indexes[place]);
    }
}

bool TermScorer::Extremes::has(std::size_t index) const {
    for (std::size_t place = 0; place < extreme_terms; ++place) {
        if (indexes[place] == index) return strengths[place] > 0;
    }
    return false;
}

float TermScorer::Extremes::mean() const {
    return std::accumulate(strengths.begin(), strengths.end(), 0.0F) / extreme_terms;
}

TermScorer::TermScorer(std::span<const WeightedTerm> terms, const ByGroup<float>& scales)
    : terms_(terms), scales_(scales) {
    BaseScores sums;
    float total_importance = neutral_importance;
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const WeightedTerm& term = terms[index];
        const float log_ratio = term.weights.log_ratio;
        const float importance = importance_of(term);
        sums.margin += scales[term.group] * term.emphasis * term.weights.margin;
        sums.mean += importance * log_ratio;
        total_importance += importance;
        if (term.group == Group::pair || term.group == Group::sender) continue;
        if (log_ratio > spammiest_.strengths.back()) spammiest_.offer(log_ratio, index);
        if (-log_ratio > hammiest_.strengths.back()) hammiest_.offer(-log_ratio, index);
    }
    total_importance_ = total_importance;
    scores_ = {sums.margin, sums.mean / total_importance,
               spammiest_.mean() - hammiest_discount * hammiest_.mean()};
}

BaseScores TermScorer::share(std::size_t index, const Weights& weights) const {
    const WeightedTerm& term = terms_[index];
    const float whole = term.weights.log_ratio;
    BaseScores share{scales_[term.group] * term.emphasis * weights.margin,
                     importance_of(term) * weights.log_ratio / total_importance_};
    if (whole >= spammiest_.strengths.back() && spammiest_.has(index)) {
        share.extremes = weights.log_ratio / extreme_terms;
    } else if (-whole >= hammiest_.strengths.back() && hammiest_.has(index)) {
        share.extremes = hammiest_discount * weights.log_ratio / extreme_terms;
    }
    return share;
}

}  // namespace nearword
