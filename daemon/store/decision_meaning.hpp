// Search by meaning: a vector for each logged message, which outlives the message's content.
// A vector is compared only with those that the same table made.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "daemon/store/decision_query.hpp"

namespace nearword {

class VectorTable;

// Gives some of the stored messages that lack it their vector in this table, in one short
// transaction. True if there are more.
bool index_some_meanings(DecisionLog& log, const VectorTable& table);

// The same for all of them. After a change of table it rebuilds every vector that it can.
void index_meanings(DecisionLog& log, const VectorTable& table);

// For decisions that were added long after they were made.
void index_meanings_again_from(DecisionLog& log, DecisionId first);

// Empty if the decision has none in this table.
std::vector<std::int8_t> meaning_of(DecisionLog& log, const VectorTable& table, DecisionId id);

struct SimilarDecision {
    LoggedDecision decision;
    double similarity = 0;  // a cosine
};

// Of the decisions that meet the query, the `query.limit` nearest in meaning, nearest first.
std::vector<SimilarDecision> find_similar(DecisionLog& log, const VectorTable& table,
                                          std::span<const std::int8_t> meaning,
                                          DecisionQuery query);

}  // namespace nearword
