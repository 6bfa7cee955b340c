#include "classifier/model/base_scores.hpp"

#include <algorithm>
#include <bit>

#include "classifier/vectors/arithmetic.hpp"

namespace nearword {
namespace {

constexpr float neutral_importance = 2.0F;  // pulls the mean of a few terms towards zero

// Good words are easier to add to a spam than bad ones are to leave out.
constexpr float hammiest_discount = 0.6F;

// Pairs and facts say much the same as the words do, so they count for less.
constexpr ByGroup<float> relevance_by_group{{1, 0.4F, 0.5F, 0.5F, 0.3F, 0.3F, 0.2F}};

}  // namespace

void TermFactors::read(const Features& features) {
    values.resize(features.text_terms().size() + features.facts().size());
    relevance.resize(values.size());
    const ByGroup<float> scales = features.scales();
    std::size_t at = 0;
    for (const auto terms : {features.text_terms(), features.facts()}) {
        for (const Term& term : terms) {
            values[at] = scales[term.group] * term.emphasis;
            relevance[at++] =
                relevance_by_group[term.group] * (term.emphasis * (1 / full_emphasis));
        }
    }
}

TermScorer::Extremes::Rank TermScorer::Extremes::rank_of(float strength, std::uint32_t index) {
    return Rank{std::bit_cast<std::uint32_t>(strength)} << 32U | ~index;
}

float TermScorer::Extremes::strength_of(Rank rank) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(rank >> 32U));
}

void TermScorer::Extremes::offer(float strength, std::uint32_t index) {
    Rank offered = rank_of(strength, index);
#pragma GCC unroll 8
    for (Rank& kept : ranks_) {
        const Rank higher = kept > offered ? kept : offered;
        offered ^= kept ^ higher;  // the lower of the two, without a branch
        kept = higher;
    }
}

bool TermScorer::Extremes::has(float strength, std::uint32_t index) const {
    return strength >= weakest() && std::ranges::count(ranks_, rank_of(strength, index)) > 0;
}

float TermScorer::Extremes::mean() const {
    float sum = 0;
    for (const Rank rank : ranks_) sum += strength_of(rank);
    return sum / extreme_terms;
}

void TermScorer::Extremes::add_shares(float factor, std::span<float> shares) const {
    for (const Rank rank : ranks_) {
        if (rank == 0) break;
        shares[~static_cast<std::uint32_t>(rank)] += factor * strength_of(rank) / extreme_terms;
    }
}

TermScorer::TermScorer(const Features& features, const TermFactors& factors,
                       const WeightColumns& weights)
    : factors_(factors), weights_(weights) {
    thread_local std::vector<float> magnitudes;
    const std::vector<float>& log_ratios = weights.log_ratios;
    const auto relevance = std::span(factors.relevance).first(weights.size());
    magnitudes.resize(weights.size());
    std::ranges::transform(log_ratios, magnitudes.begin(), [](float one) { return std::abs(one); });
    total_importance_ = neutral_importance + dot(relevance, magnitudes);
    std::ranges::transform(log_ratios, magnitudes, magnitudes.begin(), std::multiplies());

    // Pairs, and facts that are paired with the sender, would repeat the others.
    find_extremes(0, features.words().size());
    find_extremes(features.words().size() + features.pairs().size(),
                  features.text_terms().size() + features.unpaired_fact_count());
    scores_ = {dot(std::span(factors.values).first(weights.size()), weights.margins),
               dot(relevance, magnitudes) / total_importance_,
               spammiest_.mean() - hammiest_discount * hammiest_.mean()};
}

void TermScorer::find_extremes(std::size_t first, std::size_t last) {
    float highest = spammiest_.weakest();
    float lowest = -hammiest_.weakest();
    const float* const log_ratios = weights_.log_ratios.data();
    last = std::min(last, weights_.size());
    for (std::size_t index = first; index < last; ++index) {
        if (log_ratios[index] > highest) [[unlikely]] {
            spammiest_.offer(log_ratios[index], index);
            highest = spammiest_.weakest();
        } else if (log_ratios[index] < lowest) [[unlikely]] {
            hammiest_.offer(-log_ratios[index], index);
            lowest = -hammiest_.weakest();
        }
    }
}

BaseScores TermScorer::share(std::size_t index, const Weights& weights) const {
    const float whole = weights_.log_ratios[index];
    const float importance = factors_.relevance[index] * std::abs(whole);
    BaseScores share{factors_.values[index] * weights.margin,
                     importance * weights.log_ratio / total_importance_};
    if (spammiest_.has(whole, index)) {
        share.extremes = weights.log_ratio / extreme_terms;
    } else if (hammiest_.has(-whole, index)) {
        share.extremes = hammiest_discount * weights.log_ratio / extreme_terms;
    }
    return share;
}

void TermScorer::add_shares(const Blend& blend, float factor, std::span<float> shares) const {
    const float of_margin = factor * blend.factors.margin;
    const float of_mean = factor * blend.factors.mean / total_importance_;
    for (std::size_t term = 0; term < weights_.size(); ++term) {
        const auto [margin, log_ratio] = weights_[term];
        shares[term] += of_margin * factors_.values[term] * margin +
                        of_mean * factors_.relevance[term] * std::abs(log_ratio) * log_ratio;
    }
    spammiest_.add_shares(factor * blend.factors.extremes, shares);
    hammiest_.add_shares(-hammiest_discount * factor * blend.factors.extremes, shares);
}

}  // namespace nearword
