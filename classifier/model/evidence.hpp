// Turns the terms' shares of a score into something that a person can read.
#pragma once

#include <span>
#include <vector>

#include "classifier/model/model_file.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

struct TermWeights {
    std::vector<WeightedTerm>
        terms;                       // one for each term of the Features, borrowed weights included
    std::vector<Borrowed> borrowed;  // one for each word
};

// The `limit` strongest terms, the signals, the rest of each group in one sum, and the bias.
std::vector<Evidence> explain(const ModelParts& model, const Features& features,
                              const TermWeights& weighted, const TermScorer& scorer,
                              std::size_t limit);

}  // namespace nearword
