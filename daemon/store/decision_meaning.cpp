#include "daemon/store/decision_meaning.hpp"

#include <algorithm>
#include <queue>

#include <fmt/core.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/table.hpp"
#include "classifier/vectors/text_vector.hpp"

namespace nearword {
namespace {

constexpr std::size_t messages_per_step = 500;
constexpr std::size_t opening_bytes = 600;  // what follows is mostly quotation and small print

std::int64_t space_of(const VectorTable& table) {
    return static_cast<std::int64_t>(hash_of(table.fingerprint()) >> 1);
}

std::span<const std::int8_t> as_vector(std::string_view blob) {
    return {reinterpret_cast<const std::int8_t*>(blob.data()), blob.size()};
}

std::vector<std::int8_t> vector_of_stored(const VectorTable& table, std::string_view content) {
    try {
        const Message message = deserialise(content);
        return text_vector(
            table, fmt::format("{}\n{}", message.subject, shortened(message.text, opening_bytes)));
    } catch (const Failure&) {
        return {};  // one damaged message must not keep the later ones out of searches
    }
}

}  // namespace

bool index_some_meanings(DecisionLog& log, const VectorTable& table) {
    Database& database = log.database();
    const std::int64_t space = space_of(table);
    Statement waiting = database.prepare(
        "SELECT id, message FROM content AS c "
        "WHERE id > coalesce((SELECT through FROM meaning_progress WHERE space = ?1), 0) "
        "AND id < ?2 AND (SELECT id FROM meaning WHERE id = c.id AND space = ?1) IS NULL "
        "ORDER BY id LIMIT ?3");
    std::vector<std::pair<std::int64_t, std::vector<std::int8_t>>> made;
    const DecisionId end = DecisionId::first_at(end_of_present());
    for (waiting.with(space, end.number, messages_per_step); waiting.next_row();) {
        made.emplace_back(waiting.integer(0), vector_of_stored(table, waiting.bytes(1)));
    }
    if (made.empty()) return false;

    // Only now is the lock taken, so a decision may have been erased meanwhile.
    Transaction step(database);
    if (!log.take_turn_to_tidy()) return false;
    Statement store = database.prepare(
        "INSERT INTO meaning SELECT id, ?2, ?3 FROM decision WHERE id = ?1 "
        "ON CONFLICT (id) DO UPDATE SET space = ?2, vector = ?3");
    for (const auto& [id, vector] : made) {
        const Blob blob{{reinterpret_cast<const char*>(vector.data()), vector.size()}};
        store.with(id, space, blob).run();
    }
    const DecisionId settled = DecisionId::first_at(end_of_present() - log.disorder());
    database.run("UPDATE meaning_progress SET space = ?, through = ?", space,
                 std::min(made.back().first, settled.number));
    step.commit();
    return made.size() == messages_per_step;
}

void index_meanings(DecisionLog& log, const VectorTable& table) {
    while (index_some_meanings(log, table)) continue;
}

void index_meanings_again_from(DecisionLog& log, DecisionId first) {
    log.database().run("UPDATE meaning_progress SET through = ?1 WHERE through > ?1",
                       first.number - 1);
}

std::vector<std::int8_t> meaning_of(DecisionLog& log, const VectorTable& table, DecisionId id) {
    Statement row = log.database().prepare("SELECT vector FROM meaning WHERE id = ? AND space = ?");
    if (!row.with(id.number, space_of(table)).next_row()) return {};
    const auto vector = as_vector(row.bytes(0));
    return {vector.begin(), vector.end()};
}

std::vector<SimilarDecision> find_similar(DecisionLog& log, const VectorTable& table,
                                          std::span<const std::int8_t> meaning,
                                          DecisionQuery query) {
    std::vector<float> direction(meaning.size());
    dequantise(meaning, scale_of(meaning), direction);
    const auto limit = static_cast<std::size_t>(std::exchange(query.limit, {}).value_or(INT64_MAX));

    using Match = std::pair<float, std::int64_t>;
    std::priority_queue<Match, std::vector<Match>, std::greater<>> best;
    const std::string columns = fmt::format(
        "d.id, (SELECT vector FROM meaning WHERE id = d.id AND space = {})", space_of(table));
    for (Statement rows = select_decisions(log, columns, query); rows.next_row();) {
        const auto vector = as_vector(rows.bytes(1));
        if (vector.size() != direction.size()) continue;
        const float scale = scale_of(vector);
        Neighbour nearest;
        find_nearest({vector, {&scale, 1}, vector.size()}, direction, {&nearest, 1});
        best.emplace(nearest.cosine, rows.integer(0));
        if (best.size() > limit) best.pop();
    }

    std::vector<SimilarDecision> similar;
    for (; !best.empty(); best.pop()) {
        const auto [cosine, id] = best.top();
        if (auto decision = find_decision(log, {id})) {
            similar.push_back({std::move(*decision), cosine});
        }
    }
    std::ranges::reverse(similar);
    return similar;
}

}  // namespace nearword
