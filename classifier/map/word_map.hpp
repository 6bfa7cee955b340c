// Known words laid out by PCA, so that words of like meaning lie together, and grouped by k-means.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "classifier/model/model.hpp"

namespace nearword {

using Position = std::array<float, 3>;  // each from -1 to 1; the last is 0 on a flat map

struct MappedWord {
    std::string word;
    double polarity = 0;  // from -1, the strongest ham word, to 1, the strongest spam word
    Position position{};
    std::size_t cluster = 0;
};

struct Cluster {
    std::string label;  // its most typical words
    Position centre{};
};

struct WordMap {
    std::vector<MappedWord> words;  // in the order given, less those that have no vector
    std::vector<Cluster> clusters;
};

// `dimensions` is 2 or 3.
WordMap map_words(const VectorTable& table, const std::vector<KnownWord>& words,
                  std::size_t dimensions);

// "#rrggbb": blue for ham and red for spam, dark enough to read on white.
std::string colour_of(double polarity);

}  // namespace nearword
