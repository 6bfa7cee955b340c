// Scores the texts of a message. Its score is that of the spammiest, so that no good text, shown
// or not, can outweigh a pitch.
//
// The first is always the visible text as a whole. Hidden, alternative and attached text follow,
// each by itself, and the spammiest passage of each. Judging and training both come through here.
#pragma once

#include <functional>

#include "classifier/model/term_weights.hpp"

namespace nearword {

// Valid during the call that it is passed to.
struct ScoredText {
    Predictors predictors;
    const Features& features;
    const TermWeights& weights;
    const TermScorer& site;
    const TermScorer& starter;
};

class Scorer {
public:
    // Returns whether to go on to the next text.
    using Visit = std::function<bool(const ScoredText&)>;

    // The arguments must outlive this. It uses nothing of the model's calibration.
    Scorer(const ModelParts& parts, const VectorTable* vectors) : tables_(parts, vectors) {}

    void score(const Message& message, bool near_words, const Visit& visit) const;

private:
    WeightTables tables_;
};

}  // namespace nearword
