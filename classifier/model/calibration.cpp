#include "classifier/model/calibration.hpp"

namespace nearword {
namespace {

// Of a doubtful score, this share of what lies above the start of doubt is taken off...
constexpr double doubt_discount = 0.95;
constexpr double start_of_doubt = 0.5;
// ...but the message stays unsure, and keeps its rank among the unsure.
double least_after_doubt(double log_odds) { return std::min(log_odds, 1.5 + 0.03 * log_odds); }

// What the starter model and identity gain where the site's own model cannot be trusted.
constexpr double distrust_starter_gain = 0.7;
constexpr double novelty_starter_gain = 0.3;
constexpr double identity_gain = 0.9;

// A padded pitch is long, keeps its subject, and reads as spam at any site. The advert that good
// mail quotes is short, and lies under a subject of its own.
double likeness_to_a_pitch(const Predictors& text) {
    return 0.4 * std::clamp(text.starter - 1, -4.0, 2.0) - 2.4 * ramp(text.subject, 1.5, -2.5) -
           2 * ramp(text.words, 60, 15);
}

// A passage may flag a message, but is seldom sure enough for more than that.
constexpr double passage_slope = 0.1;

}  // namespace

double Calibration::fitted(const Predictors& predictors) const {
    return site.log_odds(predictors.site) + starter * predictors.starter +
           identity * log_odds_of(predictors.identity);
}

Score Calibration::score(const Predictors& predictors) const {
    const double sum = fitted(predictors);
    const double of_signals = log_odds_of(predictors.signals, signals);
    const double of_identity = log_odds_of(predictors.identity);
    const double general = predictors.starter + of_identity;

    // Good mail in a language that only spam was in scores as that spam does.
    const double doubtful_up_to =
        unlearned_ham + predictors.foreign * std::max(0.0F, usual_spam - unlearned_ham);
    // A model that would flag most good mail of this kind knows nothing about it.
    const double distrust =
        std::max(ramp(unlearned_ham, 2.5, 5.5), ramp(predictors.foreign, 0.5, 1));
    const double doubt = std::max({distrust, double{predictors.foreign}, ramp(general, 3, 1)});
    const double discount =
        doubt_discount * doubt * std::max(0.0, std::min(sum, doubtful_up_to) - start_of_doubt);
    const double of_distrust =
        distrust * (distrust_starter_gain * predictors.starter + identity_gain * of_identity);
    // Only a model that flags good mail of most kinds may be overruled altogether.
    const double least = least_after_doubt(sum + of_signals) - 10 * ramp(unlearned_ham, 3.5, 5.5);
    const double doubted = std::max(least, sum + of_signals + of_distrust - discount);

    // Strange headers are free to add, so they may help only a message that is in doubt anyway.
    const double novelty = (1 - distrust) * predictors.novel *
                           (general > 0 ? 1 : ramp(sum - doubtful_up_to, 2.5, 0.5));
    const double more_starter = novelty * novelty_starter_gain;
    const double more_identity = novelty * identity_gain * (1 - identity);
    Score score{
        .log_odds = doubted + more_starter * predictors.starter + more_identity * of_identity,
        .starter_factor = starter + distrust * distrust_starter_gain + more_starter,
        .identity_factor = identity + distrust * identity_gain + more_identity,
        .unfamiliar = doubted - (sum + of_signals + of_distrust)};
    score.excess = score.log_odds - default_spam_log_odds + likeness_to_a_pitch(predictors);
    if (predictors.is_passage) {
        const double left = score.excess - passage_penalty;
        score.passage = default_spam_log_odds + passage_slope * left - score.log_odds;
        score.log_odds = left > 0 ? score.log_odds + score.passage : -HUGE_VAL;
    }
    return score;
}

}  // namespace nearword
