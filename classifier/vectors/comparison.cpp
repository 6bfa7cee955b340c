#include "classifier/vectors/comparison.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

std::vector<NearWord> nearest_by_cosine(const VectorTable& table, std::span<const float> query,
                                        std::size_t count) {
    std::vector<Neighbour> nearest(count);
    find_nearest(table.word_rows(), query, nearest);
    std::vector<NearWord> words;
    for (const Neighbour& neighbour : nearest) {
        if (neighbour.row != Neighbour::none)
            words.push_back({table.word(neighbour.row), neighbour.cosine});
    }
    return words;
}

std::vector<NearWord> nearest_by_distance(const VectorTable& table, std::span<const float> query,
                                          Metric metric) {
    std::vector<NearWord> words;
    std::vector<float> vector(table.dimensions());
    for (std::uint32_t row = 0; row < table.word_count(); ++row) {
        table.read_row(row, vector);
        words.push_back({table.word(row), measure(metric, query, vector)});
    }
    std::ranges::stable_sort(words, {}, &NearWord::value);
    return words;
}

std::vector<NearWord> without(const VectorTable& table, const std::vector<std::string>& asked,
                              std::vector<NearWord> words, std::size_t limit) {
    for (const std::string& word : asked) {
        if (const auto row = table.row_of_any_spelling(word))
            std::erase_if(words,
                          [&](const NearWord& near) { return near.word == table.word(*row); });
    }
    words.resize(std::min(limit, words.size()));
    return words;
}

}  // namespace

std::vector<float> vector_of(const VectorTable& table, std::string_view word, Metric metric) {
    std::vector<float> vector(table.dimensions());
    if (const auto row = table.row_of_any_spelling(word)) word = table.word(*row);
    if (metric == Metric::cosine ? table.embed(word, vector) : table.embed_unscaled(word, vector))
        return vector;
    throw Failure(Exit::bad_data, fmt::format("\"{}\" has no vector in {}", word, table.source()));
}

float measure(Metric metric, std::span<const float> a, std::span<const float> b) {
    if (metric == Metric::cosine) return dot(a, b);
    float sum = 0;
    for (std::size_t at = 0; at < a.size(); ++at) {
        const float gap = std::abs(a[at] - b[at]);
        sum += metric == Metric::l1 ? gap : gap * gap;
    }
    return metric == Metric::l1 ? sum : std::sqrt(sum);
}

std::vector<NearWord> words_near(const VectorTable& table, const std::string& word, Metric metric,
                                 std::size_t limit) {
    const std::vector<float> query = vector_of(table, word, metric);
    return without(table, {word},
                   metric == Metric::cosine ? nearest_by_cosine(table, query, limit + 1)
                                            : nearest_by_distance(table, query, metric),
                   limit);
}

std::vector<NearWord> complete_analogy(const VectorTable& table, const std::string& start,
                                       const std::string& minus, const std::string& plus,
                                       std::size_t limit) {
    std::vector<float> query = vector_of(table, start, Metric::cosine);
    add_scaled(query, -1, vector_of(table, minus, Metric::cosine));
    add_scaled(query, 1, vector_of(table, plus, Metric::cosine));
    normalise(query);
    return without(table, {start, minus, plus}, nearest_by_cosine(table, query, limit + 3), limit);
}

}  // namespace nearword
