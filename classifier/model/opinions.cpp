#include "classifier/model/opinions.hpp"

#include <numeric>
#include <utility>

namespace nearword {
namespace {

constexpr float neutral_say = 5.0F;  // pulls the mean of a few terms towards zero

// Good words are easier to add to a spam than bad ones are to leave out.
constexpr float hammiest_discount = 0.6F;

float say_of(const WeighedTerm& term, float lean) {
    // Pairs and facts say much the same as the words do, so they count for less.
    static constexpr ByGroup<float> says{{1, 0.4F, 0.5F, 0.5F, 0.3F, 0.3F, 0}};
    return says[term.group] * (term.emphasis * (1 / full_emphasis)) * std::abs(lean);
}

}  // namespace

void TermTally::Extremes::offer(float strength, std::size_t index) {
    for (std::size_t place = 0; place < extreme_terms; ++place) {
        if (strength <= strengths[place]) continue;
        std::swap(strength, strengths[place]);
        std::swap(index, indexes[place]);
    }
}

bool TermTally::Extremes::has(std::size_t index) const {
    for (std::size_t place = 0; place < extreme_terms; ++place) {
        if (indexes[place] == index) return strengths[place] > 0;
    }
    return false;
}

float TermTally::Extremes::mean() const {
    return std::accumulate(strengths.begin(), strengths.end(), 0.0F) / extreme_terms;
}

TermTally::TermTally(std::span<const WeighedTerm> terms, const ByGroup<float>& scales)
    : terms_(terms), scales_(scales) {
    Opinions sums;
    float total_say = neutral_say;
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const WeighedTerm& term = terms[index];
        const float lean = term.weights.lean;
        const float say = say_of(term, lean);
        sums.margin += scales[term.group] * term.emphasis * term.weights.margin;
        sums.mean += say * lean;
        total_say += say;
        if (term.group == Group::pair || term.group == Group::near_word) continue;
        if (lean > spammiest_.strengths.back()) spammiest_.offer(lean, index);
        if (-lean > hammiest_.strengths.back()) hammiest_.offer(-lean, index);
    }
    total_say_ = total_say;
    opinions_ = {sums.margin, sums.mean / total_say,
                 spammiest_.mean() - hammiest_discount * hammiest_.mean()};
}

Opinions TermTally::share(std::size_t index, const Weights& weights) const {
    const WeighedTerm& term = terms_[index];
    Opinions share{scales_[term.group] * term.emphasis * weights.margin,
                   say_of(term, weights.lean) * weights.lean / total_say_};
    if (weights.lean >= spammiest_.strengths.back() && spammiest_.has(index)) {
        share.extremes = weights.lean / extreme_terms;
    } else if (-weights.lean >= hammiest_.strengths.back() && hammiest_.has(index)) {
        share.extremes = hammiest_discount * weights.lean / extreme_terms;
    }
    return share;
}

}  // namespace nearword
