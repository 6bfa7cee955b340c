#include "daemon/review/label_queue.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "classifier/support/hash.hpp"
#include "classifier/support/unicode.hpp"
#include "classifier/words/words.hpp"
#include "daemon/store/decision_query.hpp"
#include "daemon/store/decision_row.hpp"

namespace nearword {
namespace {

constexpr std::int64_t decisions_considered = 20'000;
constexpr std::size_t messages_compared = 200;
constexpr std::size_t compared_bytes = 1500;

// A MinHash: two texts agree in a place as often as they share their pairs of words.
using Sketch = std::array<std::uint64_t, 32>;
constexpr int least_agreement = 19;

struct Candidate {
    double distance;  // from the threshold, in log-odds
    DecisionId id;
};

struct Cluster {
    Sketch sketch;
    double distance;
    std::vector<DecisionId> members;
};

std::optional<Sketch> sketch_of(const Message& message) {
    const auto words =
        words_of(message.subject + '\n' + std::string(shortened(message.text, compared_bytes)));
    if (words.size() < 3) return std::nullopt;  // too little to call two messages alike
    Sketch sketch;
    sketch.fill(UINT64_MAX);
    for (std::size_t at = 1; at < words.size(); ++at) {
        std::uint64_t value = hash_of(words[at], hash_of(words[at - 1]));
        for (std::uint64_t& least : sketch) {
            value = value * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator
            least = std::min(least, value);
        }
    }
    return sketch;
}

bool alike(const Sketch& a, const Sketch& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::equal_to()) >=
           least_agreement;
}

std::vector<Candidate> most_doubtful(DecisionLog& log) {
    // Content expires oldest first, so there is no need to look further back than the oldest.
    const DecisionId oldest{log.database().integer("SELECT min(id) FROM content")};
    if (oldest.number == 0) return {};
    Statement rows = select_decisions(log, "d.id, log_odds, ifnull(spam_at, 0.5), label",
                                      {.since = oldest.time(), .limit = decisions_considered});
    std::vector<Candidate> candidates;
    while (rows.next_row()) {
        if (!rows.is_null(3)) continue;
        // With no model yet, every label is worth the most.
        const double distance = rows.is_null(1) ? 0 : rows.real(1) - log_odds_of(rows.real(2));
        candidates.push_back({std::abs(distance), {rows.integer(0)}});
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::distance);
    candidates.resize(std::min(candidates.size(), 5 * messages_compared));
    return candidates;
}

}  // namespace

std::vector<LabelGroup> worth_labelling(DecisionLog& log, std::size_t limit) {
    std::vector<Cluster> clusters;
    std::size_t compared = 0;
    for (const Candidate& candidate : most_doubtful(log)) {
        const auto message = log.content(candidate.id);
        if (!message) continue;
        const auto sketch = sketch_of(*message);
        auto home = std::ranges::find_if(clusters, [&](const Cluster& cluster) {
            return sketch && alike(cluster.sketch, *sketch);
        });
        if (home == clusters.end()) {
            home = clusters.insert(home, {sketch.value_or(Sketch()), candidate.distance});
        }
        if (home->members.size() < max_label_group) home->members.push_back(candidate.id);
        if (++compared == messages_compared) break;
    }
    // The chance that the verdict is wrong falls about as exp(-distance), and counts for each copy.
    std::ranges::stable_sort(clusters, {}, [](const Cluster& cluster) {
        return cluster.distance - std::log(cluster.members.size());
    });
    clusters.resize(std::min(clusters.size(), limit));
    std::vector<LabelGroup> groups;
    Statement row = log.database().prepare(select_decision_by_id());
    for (const Cluster& cluster : clusters) {
        LabelGroup group;
        for (const DecisionId id : cluster.members) {
            if (row.with(id.number).next_row()) group.push_back(read_decision(row));
        }
        if (!group.empty()) groups.push_back(std::move(group));
    }
    return groups;
}

}  // namespace nearword
