#include "classifier/map/word_map.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "classifier/text/unicode.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/comparison.hpp"
#include "classifier/vectors/pca.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_clusters = 8;
constexpr std::size_t words_per_label = 3;
constexpr std::size_t max_shown_bytes = 24;
constexpr int clustering_rounds = 30;

void place(WordMap& map, FloatTable vectors, std::size_t dimensions) {
    keep_principal_components(vectors, dimensions);
    for (std::size_t index = 0; index < map.words.size(); ++index)
        std::ranges::copy(vectors.row(index), map.words[index].position.begin());
}

// Each axis fills the picture, which leaves the most room for labels.
void stretch(WordMap& map, std::size_t axis) {
    float low = 0;
    float high = 0;
    for (const MappedWord& word : map.words) {
        low = std::min(low, word.position[axis]);
        high = std::max(high, word.position[axis]);
    }
    const auto move = [&](float& at) {
        at = high - low < 1e-4F ? 0 : 2 * (at - low) / (high - low) - 1;
    };
    for (MappedWord& word : map.words) move(word.position[axis]);
    for (Cluster& cluster : map.clusters) move(cluster.centre[axis]);
}

// Returns the word that is farthest from every centre.
const MappedWord& join_nearest_clusters(WordMap& map) {
    const MappedWord* farthest = map.words.data();
    float longest = 0;
    for (MappedWord& word : map.words) {
        const auto distance = [&](const Cluster& cluster) {
            return measure(Metric::euclidean, cluster.centre, word.position);
        };
        const auto nearest = std::ranges::min_element(map.clusters, {}, distance);
        word.cluster = nearest - map.clusters.begin();
        if (distance(*nearest) > longest) {
            longest = distance(*nearest);
            farthest = &word;
        }
    }
    return *farthest;
}

// On the positions, not the full vectors, so that each cluster is one region of the picture.
void find_clusters(WordMap& map) {
    const auto wanted =
        static_cast<std::size_t>(std::sqrt(static_cast<double>(map.words.size()) / 2));
    map.clusters.push_back({.centre = map.words.front().position});
    while (map.clusters.size() < std::min(wanted, max_clusters))
        map.clusters.push_back({.centre = join_nearest_clusters(map).position});
    for (int round = 0; round < clustering_rounds; ++round) {
        join_nearest_clusters(map);
        std::vector<float> members(map.clusters.size());
        for (const MappedWord& word : map.words) {
            Position& centre = map.clusters[word.cluster].centre;
            const float share = 1 / ++members[word.cluster];
            for (std::size_t axis = 0; axis < centre.size(); ++axis)
                centre[axis] += share * (word.position[axis] - centre[axis]);
        }
    }
}

std::string label_of(const WordMap& map, std::size_t cluster, const FloatTable& vectors) {
    std::vector<std::size_t> members;
    std::vector<float> sum(vectors.dimensions);
    for (std::size_t index = 0; index < map.words.size(); ++index) {
        if (map.words[index].cluster != cluster) continue;
        members.push_back(index);
        add_scaled(sum, 1, vectors.row(index));
    }
    std::vector<float> typicality(map.words.size());
    for (const std::size_t index : members) typicality[index] = dot(sum, vectors.row(index));
    std::ranges::stable_sort(members, std::greater(),
                             [&](auto index) { return typicality[index]; });
    members.resize(std::min(members.size(), words_per_label));
    std::string label;
    for (const std::size_t index : members)
        label += (label.empty() ? "" : ", ") + map.words[index].word;
    return label;
}

}  // namespace

WordMap map_words(const VectorTable& table, const std::vector<KnownWord>& words,
                  std::size_t dimensions) {
    double strongest = 1e-9;
    for (const KnownWord& known : words) strongest = std::max(strongest, std::abs(known.log_ratio));
    WordMap map;
    FloatTable vectors{.dimensions = table.dimensions()};
    std::vector<float> vector(table.dimensions());
    for (const KnownWord& known : words) {
        if (!table.embed(known.word, vector)) continue;
        vectors.add({}, vector);
        map.words.push_back(
            {printable(shortened(known.word, max_shown_bytes)), known.log_ratio / strongest});
    }
    if (map.words.empty()) return map;
    place(map, vectors, dimensions);
    find_clusters(map);
    for (std::size_t axis = 0; axis < dimensions; ++axis) stretch(map, axis);
    for (std::size_t cluster = 0; cluster < map.clusters.size(); ++cluster)
        map.clusters[cluster].label = label_of(map, cluster, vectors);
    return map;
}

std::string colour_of(double polarity) {
    using Colour = std::array<double, 3>;
    constexpr Colour neutral{105, 105, 105};
    const Colour full = polarity > 0 ? Colour{200, 30, 20} : Colour{10, 85, 200};
    const auto channel = [&](std::size_t index) {
        return std::lround(std::lerp(neutral[index], full[index], std::sqrt(std::abs(polarity))));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

}  // namespace nearword
