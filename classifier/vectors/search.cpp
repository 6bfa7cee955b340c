#include "classifier/vectors/search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

#include "classifier/support/simd.hpp"
#include "classifier/vectors/arithmetic.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifier/vectors/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearword::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Sums = hn::CappedTag<std::int32_t, dimension_multiple / 2>;
#if HWY_TARGET == HWY_SCALAR
using Shorts = hn::Rebind<std::int16_t, Sums>;
#else
using Shorts = hn::Repartition<std::int16_t, Sums>;
#endif
using FourSums = std::array<std::int32_t, 4>;

// Queries have 16 bits a dimension. Bytes would multiply no faster and add their own error.
constexpr float query_unit = 16384;

HWY_INLINE void to_shorts(std::span<const float> query, std::int16_t* shorts) {
    const hn::RebindToFloat<Sums> d;
    const hn::Rebind<std::int16_t, Sums> narrow;
    for (std::size_t at = 0; at < query.size(); at += hn::Lanes(d)) {
        const auto scaled = hn::Mul(hn::LoadU(d, &query[at]), hn::Set(d, query_unit));
        hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(scaled)), narrow, shorts + at);
    }
}

HWY_INLINE auto load(const std::int16_t* values) { return hn::LoadU(Shorts(), values); }

HWY_INLINE auto load(const std::int8_t* values) {
    return hn::PromoteTo(Shorts(), hn::LoadU(hn::Rebind<std::int8_t, Shorts>(), values));
}

// The sum of each one's lanes. Transposing first shares the shuffles between the four.
HWY_INLINE FourSums totals(hn::Vec<Sums> a, hn::Vec<Sums> b, hn::Vec<Sums> c, hn::Vec<Sums> d) {
#if HWY_TARGET == HWY_SCALAR
    return {hn::GetLane(a), hn::GetLane(b), hn::GetLane(c), hn::GetLane(d)};
#else
    const Sums wide;
    const auto ac = hn::Add(hn::InterleaveLower(wide, a, c), hn::InterleaveUpper(wide, a, c));
    const auto bd = hn::Add(hn::InterleaveLower(wide, b, d), hn::InterleaveUpper(wide, b, d));
    HWY_ALIGN std::array<std::int32_t, dimension_multiple / 2> blocks;
    hn::Store(hn::Add(hn::InterleaveLower(wide, ac, bd), hn::InterleaveUpper(wide, ac, bd)), wide,
              blocks.data());

    const hn::Full128<std::int32_t> four;
    auto total = hn::Load(four, blocks.data());
    for (std::size_t at = 4; at < hn::Lanes(wide); at += 4)
        total = hn::Add(total, hn::Load(four, &blocks[at]));
    FourSums sums;
    hn::StoreU(total, four, sums.data());
    return sums;
#endif
}

// A query times each of four rows.
HWY_INLINE FourSums four_dots(const std::int16_t* query,
                              const std::array<const std::int8_t*, 4>& four,
                              std::size_t dimensions) {
    const Sums d;
    auto sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
    auto odd0 = sum0, odd1 = sum0, odd2 = sum0, odd3 = sum0;  // only some processors use these
    for (std::size_t block = 0; block < dimensions; block += dimension_multiple) {
#pragma GCC unroll 2
        for (std::size_t lane = 0; lane < dimension_multiple; lane += hn::Lanes(Shorts())) {
            const std::size_t at = block + lane;
            const auto shared = load(query + at);
            sum0 = hn::ReorderWidenMulAccumulate(d, shared, load(four[0] + at), sum0, odd0);
            sum1 = hn::ReorderWidenMulAccumulate(d, shared, load(four[1] + at), sum1, odd1);
            sum2 = hn::ReorderWidenMulAccumulate(d, shared, load(four[2] + at), sum2, odd2);
            sum3 = hn::ReorderWidenMulAccumulate(d, shared, load(four[3] + at), sum3, odd3);
        }
    }
    return totals(hn::Add(sum0, odd0), hn::Add(sum1, odd1), hn::Add(sum2, odd2),
                  hn::Add(sum3, odd3));
}

// Puts a row among the nearest and returns the cosine that the next one must beat.
float admit(std::span<Neighbour> nearest, std::size_t row, float cosine) {
    std::size_t place = nearest.size() - 1;
    for (; place > 0 && nearest[place - 1].cosine < cosine; --place)
        nearest[place] = nearest[place - 1];
    nearest[place] = {static_cast<std::uint32_t>(row), cosine};
    return nearest.back().cosine;
}

void search(const QuantisedRows& rows, std::span<const float> unit_vector,
            std::span<Neighbour> nearest) {
    HWY_ALIGN std::array<std::int16_t, max_dimensions> query;
    to_shorts(unit_vector, query.data());
    const std::size_t count = rows.scales.size();
    const auto row = [&](std::size_t index) {
        return &rows.values[std::min(index, count - 1) * rows.dimensions];
    };
    float to_beat = nearest.back().cosine;
    for (std::size_t first = 0; first < count; first += 4) {
        const std::array four{row(first), row(first + 1), row(first + 2), row(first + 3)};
        const FourSums sums = four_dots(query.data(), four, rows.dimensions);
        for (std::size_t index = first; index < std::min(first + 4, count); ++index) {
            const float cosine =
                static_cast<float>(sums[index - first]) * (rows.scales[index] / query_unit);
            if (cosine > to_beat) to_beat = admit(nearest, index, cosine);
        }
    }
}

// Adds two dimensions of a query times those of a row in each lane.
HWY_INLINE void add_products(const std::int16_t* rows, const std::int16_t* query,
                             hn::Vec<Sums>& sum, [[maybe_unused]] hn::Vec<Sums>& odd) {
#if HWY_TARGET == HWY_SCALAR
    sum = hn::Add(sum, hn::Set(Sums(), rows[0] * query[0] + rows[1] * query[1]));
#else
    std::int32_t pair = 0;
    std::memcpy(&pair, query, sizeof pair);
    const auto pairs = hn::BitCast(Shorts(), hn::Set(Sums(), pair));
    sum = hn::ReorderWidenMulAccumulate(Sums(), load(rows), pairs, sum, odd);
#endif
}

// Of the rows from `first` on, one in each lane.
HWY_INLINE void admit_lanes(const InterleavedRows& rows, std::size_t first, hn::Vec<Sums> sums,
                            std::span<Neighbour> nearest) {
    const hn::RebindToFloat<Sums> d;
    const auto cosines = hn::Mul(hn::ConvertTo(d, sums), hn::LoadU(d, &rows.scales[first]));
    std::uint64_t nearer = 0;
    hn::StoreMaskBits(d, hn::Gt(cosines, hn::Set(d, nearest.back().cosine)),
                      reinterpret_cast<std::uint8_t*>(&nearer));
    HWY_ALIGN std::array<float, InterleavedRows::block_rows> values;
    hn::Store(cosines, d, values.data());
    for (; nearer != 0; nearer &= nearer - 1) {
        const std::size_t lane = std::countr_zero(nearer);
        if (first + lane < rows.count && values[lane] > nearest.back().cosine)
            admit(nearest, first + lane, values[lane]);
    }
}

// Up to four queries share the work of reading the rows. `nearest` has `k` places for each.
void search_interleaved(const InterleavedRows& rows, std::span<const float> queries,
                        std::span<Neighbour> nearest, std::size_t k) {
    constexpr std::size_t block = InterleavedRows::block_rows;
    const std::size_t size = rows.dimensions;
    HWY_ALIGN std::array<std::int16_t, 4 * max_dimensions> shorts;
    std::fill(shorts.begin() + queries.size(), shorts.begin() + 4 * size, 0);
    to_shorts(queries, shorts.data());
    for (std::size_t first = 0; first < rows.count; first += hn::Lanes(Sums())) {
        const std::int16_t* pairs =
            &rows.values[(first - first % block) * size + first % block * 2];
        auto sum0 = hn::Zero(Sums()), sum1 = sum0, sum2 = sum0, sum3 = sum0;
        auto odd0 = sum0, odd1 = sum0, odd2 = sum0, odd3 = sum0;
#pragma GCC unroll 4
        for (std::size_t at = 0; at < size; at += 2, pairs += 2 * block) {
            add_products(pairs, &shorts[at], sum0, odd0);
            add_products(pairs, &shorts[size + at], sum1, odd1);
            add_products(pairs, &shorts[2 * size + at], sum2, odd2);
            add_products(pairs, &shorts[3 * size + at], sum3, odd3);
        }
        const auto finish = [&](std::size_t query, auto sum, auto odd) HWY_ATTR {
            if (query * k >= nearest.size()) return;
            admit_lanes(rows, first, hn::RearrangeToOddPlusEven(sum, odd),
                        nearest.subspan(query * k, k));
        };
        finish(0, sum0, odd0);
        finish(1, sum1, odd1);
        finish(2, sum2, odd2);
        finish(3, sum3, odd3);
    }
}

}  // namespace nearword::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearword {

float quantise(std::span<const float> vector, std::span<std::int8_t> values) {
    assert(vector.size() == values.size());
    float largest = 0;
    for (const float value : vector) largest = std::max(largest, std::abs(value));
    const double factor = largest > 0 ? 127.0 / largest : 0;
    std::ranges::transform(vector, values.begin(), [&](float value) {
        return static_cast<std::int8_t>(value * factor + std::copysign(0.5, value));
    });
    return scale_of(values);
}

float scale_of(std::span<const std::int8_t> values) {
    int square = 0;
    for (const std::int8_t value : values) square += value * value;
    return square == 0 ? 0 : 1 / std::sqrt(static_cast<float>(square));
}

void dequantise(std::span<const std::int8_t> values, float scale, std::span<float> vector) {
    std::ranges::fill(vector, 0.0F);
    add_scaled(vector, scale, values);
}

void find_nearest(const QuantisedRows& rows, std::span<const float> query,
                  std::span<Neighbour> nearest, float floor) {
    if (query.empty() || nearest.empty()) return;
    assert(rows.dimensions % dimension_multiple == 0 && rows.dimensions <= max_dimensions);
    assert(rows.values.size() == rows.scales.size() * rows.dimensions);
    assert(query.size() == rows.dimensions);
    std::ranges::fill(nearest, Neighbour{.cosine = floor});
    NEARWORD_KERNEL(search)(rows, query, nearest);
}

InterleavedRows::InterleavedRows(const QuantisedRows& rows)
    : count(rows.scales.size()), dimensions(rows.dimensions) {
    assert(dimensions % dimension_multiple == 0 && dimensions <= max_dimensions);
    scales.resize((count + block_rows - 1) / block_rows * block_rows);
    values.resize(scales.size() * dimensions);
    for (std::size_t row = 0; row < count; ++row) {
        scales[row] = rows.scales[row] / HWY_NAMESPACE::query_unit;
        std::int16_t* pair = &values[(row - row % block_rows) * dimensions + row % block_rows * 2];
        for (std::size_t at = 0; at < dimensions; at += 2, pair += 2 * block_rows) {
            std::copy_n(&rows.values[row * dimensions + at], 2, pair);
        }
    }
}

void find_nearest(const InterleavedRows& rows, std::span<const float> queries,
                  std::span<Neighbour> nearest, float floor) {
    if (queries.empty() || nearest.empty()) return;
    const std::size_t count = queries.size() / rows.dimensions;
    const std::size_t k = nearest.size() / count;
    assert(queries.size() == count * rows.dimensions && nearest.size() == count * k);
    std::ranges::fill(nearest, Neighbour{.cosine = floor});
    for (std::size_t first = 0; first < count; first += 4) {
        const std::size_t batch = std::min<std::size_t>(4, count - first);
        NEARWORD_KERNEL(search_interleaved)
        (rows, queries.subspan(first * rows.dimensions, batch * rows.dimensions),
         nearest.subspan(first * k, batch * k), k);
    }
}

}  // namespace nearword
#endif
