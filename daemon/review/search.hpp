// A search of the log as it is typed, on the command line or in the web page.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "daemon/store/decision_query.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// An empty term is no condition.
struct SearchTerms {
    DecisionQuery query;  // the conditions that need no reading
    std::string since;
    std::string until;
    std::string min_score;
    std::string max_score;
    std::string like;     // a text
    std::string like_id;  // or a decision, which is left out of the results

    [[nodiscard]] bool by_meaning() const { return !like.empty() || !like_id.empty(); }
};

// Throws Failure (Exit::usage) for a term that cannot be read or that nothing could meet.
DecisionQuery query_of(const SearchTerms& terms);

using SearchVisitor = std::function<void(const LoggedDecision&, std::optional<double> similarity)>;

// Newest first or, by meaning, nearest first.
void search(const Store& store, DecisionLog& log, const SearchTerms& terms,
            const SearchVisitor& visit);

}  // namespace nearword
