// Questions that people ask of a table. Words may be in any letter case.
// A word that has no vector throws Failure.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

class VectorTable;

// The cosine is a similarity; the others are distances.
enum class Metric { cosine, euclidean, l1 };

struct NearWord {
    std::string_view word;
    float value;
};

// Of length 1 for the cosine, and as the source gave it for the distances.
std::vector<float> vector_of(const VectorTable& table, std::string_view word, Metric metric);
float measure(Metric metric, std::span<const float> a, std::span<const float> b);

// Nearest first, without the words that were asked about.
std::vector<NearWord> words_near(const VectorTable& table, const std::string& word, Metric metric,
                                 std::size_t limit);
std::vector<NearWord> complete_analogy(const VectorTable& table, const std::string& start,
                                       const std::string& minus, const std::string& plus,
                                       std::size_t limit);

}  // namespace nearword
