#include "daemon/review/rereading.hpp"

#include <algorithm>

#include "classifier/model/second_look.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "daemon/log.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

std::string stored_opening(DecisionLog& log, DecisionId id) {
    const std::optional<Message> message = log.content(id);
    return message ? opening_of(*message) : "";
}

void reread(const Encoder& encoder, DecisionLog& log, const std::string& text,
            std::vector<SimilarDecision>& matches) {
    const std::vector<float> sought = encode_opening(encoder, text);
    std::vector<std::size_t> places;
    std::vector<SimilarDecision> read;
    for (std::size_t place = 0; place < std::min<std::size_t>(matches.size(), max_reread_matches);
         ++place) {
        const LoggedDecision& decision = matches[place].decision;
        const std::string opening = stored_opening(log, decision.id);
        if (opening.empty()) continue;
        places.push_back(place);
        read.push_back({decision, dot(sought, encode_opening(encoder, opening))});
    }
    std::ranges::stable_sort(read, std::greater(), &SimilarDecision::similarity);
    for (std::size_t index = 0; index < places.size(); ++index)
        matches[places[index]] = std::move(read[index]);
}

}  // namespace

std::vector<SimilarDecision> find_and_reread(
    const Store& store, DecisionLog& log, DecisionQuery query, std::string text,
    const std::function<std::vector<SimilarDecision>(const DecisionQuery&)>& find) {
    const VectorStore vectors = store.vectors();
    if (!vectors.has_encoder()) return find(query);

    const std::int64_t limit = query.limit.value_or(INT64_MAX);
    query.limit = std::max(limit, max_reread_matches);
    std::vector<SimilarDecision> matches = find(query);
    try {
        if (query.except) text = stored_opening(log, *query.except);
        const auto encoder = text.empty() ? nullptr : vectors.encoder();
        if (encoder) reread(*encoder, log, text, matches);
    } catch (const Failure& failure) {
        log_warning(std::string("searching without the encoder: ") + failure.what());
    }
    matches.resize(std::min<std::size_t>(matches.size(), limit));
    return matches;
}

}  // namespace nearword
