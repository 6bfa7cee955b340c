// From what is known of a text to log-odds. docs/how-it-works.md explains each step.
//
// Held-out scores show how well a model knows the kinds of mail that it learned, and nothing of
// the others. So it is believed only where it is surer than it would be of the starter corpus's
// good mail. Below that, the starter model and the sender's identity have the last word.
#pragma once

#include <algorithm>
#include <cstdint>

#include "classifier/features/identity.hpp"
#include "classifier/features/signals.hpp"
#include "classifier/model/base_scores.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

// 0 at `from`, 1 at `to`, and level beyond them.
constexpr double ramp(double value, double from, double to) {
    return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

enum class TextSource : std::uint8_t { visible, certain, hidden, alternative, attached };

struct Predictors {
    BaseScores site;
    double starter = 0;  // the log-odds of the starter model
    Identity identity;
    Signals signals;
    double subject = 0;     // the log ratios of its words, over the root of their number
    std::size_t words = 0;  // different ones
    float foreign = 0;      // from 0 to 1: its language is one that no learned ham was in
    float novel = 0;        // from 0 to 1: its headers and markup were never seen
    TextSource source = TextSource::visible;
    bool is_passage = false;  // a small part of the message, picked for being the spammiest
};

// The log-odds, and what they are made of beyond the site's blend and the signals.
struct Score {
    double log_odds = 0;  // minus infinity for a passage that does not flag the message
    double starter_factor = 0;
    double identity_factor = 0;
    double unfamiliar = 0;  // taken off because good mail of an unlearned kind would score as high
    double passage = 0;     // taken off because much good mail has a spammy passage
    double excess = 0;      // the greatest passage_penalty under which it would flag as a passage
};

// The starter model's own blend. It is set so that with the identity facts, under 1% of real good
// mail passes the default threshold.
inline constexpr Blend starter_blend{{.margin = 2.2F, .mean = 1.2F, .extremes = 0.4F}, 1.0F};

// Once one text scores this much, the message's other texts are not worth scoring.
inline constexpr double sure_spam_log_odds = 5;

// All floats, as the model file checks.
struct Calibration {
    Blend site;
    float starter = 0;  // factors
    float identity = 0;
    SignalWeights signals{};
    float unlearned_ham = 0;  // a high score of the starter corpus's good mail
    float usual_spam = 0;     // the median score of held-out spam
    float passage_penalty = 1.5F;

    // The weighted sum that was fitted to held-out mail, without the signals.
    [[nodiscard]] double fitted(const Predictors& predictors) const;

    [[nodiscard]] Score score(const Predictors& predictors) const;
};

}  // namespace nearword
