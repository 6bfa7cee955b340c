// Turns the terms' shares of a score into something that a person can read.
#pragma once

#include <span>
#include <vector>

#include "classifier/model/model_file.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

struct Weighing {
    std::vector<WeighedTerm> terms;  // one for each term of the Reading, borrowed weights included
    std::vector<Borrowed> borrowed;  // one for each word
};

// The `limit` strongest terms, the signals, the rest of each group in one sum, and the bias.
std::vector<Evidence> explain(const ModelParts& model, const Reading& reading,
                              const Weighing& weighing, const TermTally& tally, std::size_t limit);

}  // namespace nearword
