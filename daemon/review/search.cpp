#include "daemon/review/search.hpp"

#include <fmt/core.h>

#include "classifier/vectors/text_vector.hpp"
#include "daemon/review/numbers.hpp"
#include "daemon/review/rereading.hpp"
#include "daemon/review/times.hpp"
#include "daemon/store/decision_meaning.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

std::vector<std::int8_t> meaning_of_text(const VectorTable& table, const std::string& text) {
    std::vector<std::int8_t> meaning = text_vector(table, text);
    if (!meaning.empty()) return meaning;
    throw Failure(Exit::no_input, fmt::format("no word of '{}' has a vector", text));
}

std::vector<std::int8_t> meaning_of_decision(DecisionLog& log, const VectorTable& table,
                                             DecisionId id) {
    std::vector<std::int8_t> meaning = meaning_of(log, table, id);
    if (!meaning.empty()) return meaning;
    throw Failure(Exit::no_input,
                  fmt::format("{} has no vector in the current table: its content is not kept, or "
                              "none of its words has one",
                              id.text()));
}

void search_by_meaning(const Store& store, DecisionLog& log, const SearchTerms& terms,
                       const SearchVisitor& visit) {
    const auto table = store.vectors().current();
    if (!table) {
        throw Failure(Exit::unavailable,
                      "a search by meaning needs word vectors: run `nearword vectors get`");
    }
    DecisionQuery query = query_of(terms);
    index_meanings(log, *table);
    if (!terms.like_id.empty()) query.except = decision_named(log, terms.like_id).id;
    const auto meaning = query.except ? meaning_of_decision(log, *table, *query.except)
                                      : meaning_of_text(*table, terms.like);
    const auto find = [&](const DecisionQuery& wider) {
        return find_similar(log, *table, meaning, wider);
    };
    for (const SimilarDecision& each : find_and_reread(store, log, query, terms.like, find)) {
        visit(each.decision, each.similarity);
    }
}

}  // namespace

DecisionQuery query_of(const SearchTerms& terms) {
    DecisionQuery query = terms.query;
    const Moment now = present_moment();
    if (!terms.since.empty()) query.since = parse_moment(terms.since, now);
    if (!terms.until.empty()) query.until = parse_moment(terms.until, now);
    if (!terms.min_score.empty()) query.min_score = parse_share(terms.min_score);
    if (!terms.max_score.empty()) query.max_score = parse_share(terms.max_score);
    if (query.since && query.until && *query.since >= *query.until) {
        throw Failure(Exit::usage, fmt::format("the period from {} until {} is empty",
                                               local_time(*query.since), local_time(*query.until)));
    }
    if (query.min_score.value_or(0) > query.max_score.value_or(1)) {
        throw Failure(Exit::usage, "the lowest score asked for is above the highest");
    }
    if (!terms.like.empty() && !terms.like_id.empty()) {
        throw Failure(Exit::usage, "search by a text or by a decision, not by both");
    }
    return query;
}

void search(const Store& store, DecisionLog& log, const SearchTerms& terms,
            const SearchVisitor& visit) {
    if (terms.by_meaning()) return search_by_meaning(store, log, terms, visit);
    visit_decisions(log, query_of(terms),
                    [&](const LoggedDecision& decision) { visit(decision, std::nullopt); });
}

}  // namespace nearword
