#include "classifier/model/opinions.hpp"

namespace nearword {
namespace {

constexpr float neutral_say = 3.0F;  // pulls the mean of a few terms towards zero
constexpr float passage_words = 30.0F;

constexpr float pair_say = 0.4F;
constexpr float subject_say = 0.5F;
constexpr float header_say = 0.5F;
constexpr float link_say = 0.3F;
constexpr float structure_say = 0.3F;

float say_of(const WeighedTerm& term, float lean) {
    static const ByGroup<float> says{
        {1, pair_say, subject_say, header_say, link_say, structure_say, 0}};
    return says[term.group] * (term.emphasis * (1 / full_emphasis)) * std::sqrt(std::abs(lean));
}

}  // namespace

TermTally::TermTally(std::span<const WeighedTerm> terms, const ByGroup<float>& scales)
    : terms_(terms), scales_(scales), total_say_(neutral_say) {
    Opinions sums;
    float total_say = neutral_say;
    for (const WeighedTerm& term : terms) {
        const float say = say_of(term, term.weights.lean);
        sums.margin += scales[term.group] * term.emphasis * term.weights.margin;
        sums.mean += say * term.weights.lean;
        total_say += say;
    }
    total_say_ = total_say;
    opinions_ = {sums.margin, sums.mean / total_say};
    find_passage();
}

void TermTally::find_passage() {
    const auto length = static_cast<std::size_t>(passage_words);
    float sum = 0;
    float best = 0;
    for (std::size_t at = 0; at < terms_.size() && terms_[at].group == Group::word; ++at) {
        sum += terms_[at].weights.lean;
        if (at >= length) sum -= terms_[at - length].weights.lean;
        if (at < length || sum > best) {
            best = sum;
            passage_end_ = at + 1;
        }
    }
    passage_start_ = passage_end_ - std::min(passage_end_, length);
    opinions_.passage = best / passage_words;
}

Opinions TermTally::share(std::size_t index, const Weights& weights) const {
    const WeighedTerm& term = terms_[index];
    const bool in_passage = index >= passage_start_ && index < passage_end_;
    return {scales_[term.group] * term.emphasis * weights.margin,
            say_of(term, weights.lean) * weights.lean / total_say_,
            in_passage ? weights.lean / passage_words : 0};
}

}  // namespace nearword
