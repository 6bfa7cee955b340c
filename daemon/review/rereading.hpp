// In a state that has an encoder, the best matches of a search by meaning are read again by it.
// Its vectors are made from the stored content at each search, so none can be out of date.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/store/decision_meaning.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

inline constexpr std::int64_t max_reread_matches = 40;

// `find` searches by the word vectors, for `text` or else for the decision `query.except`.
// Matches that are read again change places among themselves and get the encoder's cosine; one
// whose content has expired keeps its place.
std::vector<SimilarDecision> find_and_reread(
    const Store& store, DecisionLog& log, DecisionQuery query, std::string text,
    const std::function<std::vector<SimilarDecision>(const DecisionQuery&)>& find);

}  // namespace nearword
