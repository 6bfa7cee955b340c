// Learns the weights of terms from some of a corpus's rows.
#pragma once

#include <span>
#include <vector>

#include "classifier/learning/corpus.hpp"
#include "classifier/model/base_scores.hpp"

namespace nearword::learning {

using Rows = std::vector<const Row*>;

struct Fit {
    std::vector<Weights> terms;
    std::vector<float> support;  // for each term, the weight of the rows that have it
    std::vector<float> dense;    // the margin's weights for Row::dense
};

// Counting alone: log ratios and support.
Fit fit_log_ratios(const Corpus& corpus, const Rows& rows);

// Adds the margins: a support vector machine with squared hinge loss, by dual coordinate descent
// (Hsieh et al. 2008). Each term is scaled by the root of its log ratio, after NBSVM (Wang and
// Manning 2012).
void fit_margins(const Corpus& corpus, const Rows& rows, Fit& fit);

BaseScores base_scores_of(const Corpus& corpus, const Fit& fit, const Row& row);

}  // namespace nearword::learning
