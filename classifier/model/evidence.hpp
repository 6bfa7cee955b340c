// Turns the terms' shares of a score into something that a person can read.
#pragma once

#include <vector>

#include "classifier/model/scorer.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

// The `limit` strongest terms, the rest of each group in one sum, and every other part of `score`.
std::vector<Evidence> explain(const ModelParts& model, const ScoredText& text, const Score& score,
                              std::size_t limit);

}  // namespace nearword
