#include "daemon/review/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "daemon/store/decision_query.hpp"

namespace nearword {
namespace {

constexpr double lowest_threshold = 0.5;  // below it a message is more likely ham than spam
constexpr int most_decimals = 12;
constexpr std::size_t examples = 5;

Rate reaching(const std::vector<double>& scores, double threshold) {
    const auto first = std::ranges::lower_bound(scores, log_odds_of(threshold));
    return {static_cast<std::size_t>(scores.end() - first), scores.size()};
}

// The next probability above `score` whose distance from 1 has two digits: 0.87, 0.9953.
double round_above(double score) {
    const int decimals = std::min<double>(most_decimals, 1 - std::floor(std::log10(1 - score)));
    const double scale = std::pow(10.0, decimals);
    return std::min(std::floor(score * scale) + 1, scale - 1) / scale;
}

}  // namespace

HeldOutScores::HeldOutScores(std::span<const ScoredSample> samples) {
    for (const ScoredSample& sample : samples) {
        (sample.label == Label::spam ? spam_ : ham_).push_back(sample.log_odds);
    }
    std::ranges::sort(ham_);
    std::ranges::sort(spam_);
}

Rate HeldOutScores::ham_lost(double threshold) const { return reaching(ham_, threshold); }
Rate HeldOutScores::spam_caught(double threshold) const { return reaching(spam_, threshold); }

double HeldOutScores::propose(double max_ham_lost, double current) const {
    if (ham_.empty()) return current;
    // The highest ham that must stay below the threshold; all above it may be lost.
    const auto first_losable = std::ranges::partition_point(ham_, [&](const double& score) {
        const auto lost = static_cast<std::size_t>(ham_.data() + ham_.size() - &score);
        return binomial_interval(lost, ham_.size()).high > max_ham_lost;
    });
    if (first_losable == ham_.begin()) return lowest_threshold;
    const double floor = ham_.size() < ham_needed_for(max_ham_lost) ? current : 0;
    return std::max({round_above(probability_of(first_losable[-1])), lowest_threshold, floor});
}

std::size_t ham_needed_for(double max_ham_lost) {
    // With no hits, the interval of n trials ends at 1 - 0.025^(1/n).
    return static_cast<std::size_t>(std::ceil(std::log(0.025) / std::log1p(-max_ham_lost)));
}

Replay replay(DecisionLog& log, Moment since, double threshold,
              const std::function<bool(const Decision&)>& applies) {
    Replay result;
    visit_decisions(
        log, {.since = since, .changed_by = log_odds_of(threshold)}, [&](Decision each) {
            if (!applies(each)) return;
            Crossing& crossing = each.verdict == "spam" ? result.released : result.flagged;
            ++crossing.messages;
            if (each.label)
                ++(*each.label == Label::spam ? crossing.labelled_spam : crossing.labelled_ham);
            if (crossing.newest.size() < examples) crossing.newest.push_back(std::move(each));
        });
    return result;
}

}  // namespace nearword
