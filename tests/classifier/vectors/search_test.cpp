#include "classifier/vectors/search.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <catch2/catch.hpp>

#include "classifier/support/simd.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/learning/gradient_step.hpp"

namespace nearword {
namespace {

struct RandomRows {
    RandomRows(std::size_t count, std::size_t size, unsigned seed)
        : dimensions(size), floats(count * size), values(count * size) {
        std::mt19937 random(seed);
        std::normal_distribution<float> normal;
        std::ranges::generate(floats, [&] { return normal(random); });
        for (std::size_t index = 0; index < count; ++index) {
            normalise(row(index));
            scales.push_back(quantise(row(index), std::span(values).subspan(index * size, size)));
        }
    }
    std::span<float> row(std::size_t index) {
        return std::span(floats).subspan(index * dimensions, dimensions);
    }
    [[nodiscard]] QuantisedRows quantised() const { return {values, scales, dimensions}; }

    std::size_t dimensions;
    std::vector<float> floats;
    std::vector<std::int8_t> values;
    std::vector<float> scales;
};

using Found = std::vector<std::pair<std::uint32_t, float>>;

// Both searches must agree.
Found search(const RandomRows& rows, std::span<const float> queries, std::size_t k,
             float floor = -2) {
    std::vector<Neighbour> nearest(queries.size() / rows.dimensions * k);
    find_nearest(InterleavedRows(rows.quantised()), queries, nearest, floor);
    std::vector<Neighbour> alone(nearest.size());
    for (std::size_t query = 0; query * k < alone.size(); ++query) {
        find_nearest(rows.quantised(), queries.subspan(query * rows.dimensions, rows.dimensions),
                     std::span(alone).subspan(query * k, k), floor);
    }
    CHECK(std::ranges::equal(nearest, alone, [](Neighbour one, Neighbour other) {
        return one.row == other.row && one.cosine == other.cosine;
    }));
    Found found;
    for (const Neighbour& neighbour : nearest) found.emplace_back(neighbour.row, neighbour.cosine);
    return found;
}

// The result of `work` on each instruction set of this processor. The last has no SIMD.
template <class Work>
auto on_each_target(Work work) {
    std::vector<decltype(work())> results;
    for (int target = static_cast<int>(widest_simd()); target >= 0; --target) {
        simd_in_use = static_cast<Simd>(target);
        results.push_back(work());
    }
    simd_in_use = widest_simd();
    return results;
}

TEST_CASE("int8 search finds at least 95% of the ten nearest by float32") {
    RandomRows rows(2000, 128, 1);
    RandomRows queries(30, 128, 2);
    const Found found = search(rows, queries.floats, 10);
    int agreed = 0;
    for (std::size_t query = 0; query < 30; ++query) {
        std::vector<float> exact(2000);
        for (std::size_t row = 0; row < 2000; ++row)
            exact[row] = dot(rows.row(row), queries.row(query));
        for (const auto& [row, cosine] : std::span(found).subspan(query * 10, 10)) {
            CHECK(cosine == Approx(exact[row]).margin(0.005));
            const auto nearer = [&, row = row](float other) { return other > exact[row]; };
            agreed += std::ranges::count_if(exact, nearer) < 10 ? 1 : 0;
        }
    }
    CHECK(agreed >= 285);
}

TEST_CASE("every SIMD target searches exactly as the scalar one does") {
    const std::size_t dimensions = GENERATE(32, 96, max_dimensions);
    const RandomRows rows(103, dimensions, 3);
    const RandomRows queries(7, dimensions, 4);
    const auto results = on_each_target([&] { return search(rows, queries.floats, 5); });
    REQUIRE(results.size() >= 2);
    for (const Found& found : results) CHECK(found == results.back());
}

TEST_CASE("every SIMD target computes with floats as the scalar one does") {
    const auto results = on_each_target([] {
        RandomRows rows(8, 48, 5);
        const std::array context{ContextWord{rows.row(0).data(), false},
                                 ContextWord{rows.row(1).data(), true}};
        const std::array targets{rows.row(2).data(), rows.row(3).data(), rows.row(4).data()};
        gradient_step(context, targets, 48, 0.5F);
        add_scaled(rows.row(5).first(37), dot(rows.row(6).first(37), rows.row(7).first(37)),
                   rows.row(6).first(37));
        add_scaled(rows.row(6).first(37), 0.01F, std::span(rows.values).first(37));
        return rows.floats;
    });
    for (const auto& floats : results)
        CHECK_THAT(floats, Catch::Matchers::Approx(results.back()).margin(1e-5));
}

TEST_CASE("a batch of queries finds what each finds alone") {
    const RandomRows rows(50, 64, 6);
    RandomRows queries(9, 64, 7);
    Found alone;
    for (std::size_t query = 0; query < 9; ++query)
        std::ranges::copy(search(rows, queries.row(query), 3, 0.2F), std::back_inserter(alone));
    CHECK(search(rows, queries.floats, 3, 0.2F) == alone);
}

TEST_CASE("places that no row earns stay empty") {
    RandomRows rows(3, 32, 8);
    CHECK(search(rows, rows.row(1), 5)[2].first != Neighbour::none);
    CHECK(search(rows, rows.row(1), 5)[3].first == Neighbour::none);
    CHECK(search(rows, rows.row(1), 2, 0.9F)[0].first == 1);
    CHECK(search(rows, rows.row(1), 2, 0.9F)[1].first == Neighbour::none);
    CHECK(search(RandomRows(0, 32, 9), rows.row(1), 1)[0].first == Neighbour::none);
}

}  // namespace
}  // namespace nearword
