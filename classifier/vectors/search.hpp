// Nearest rows of an int8 matrix by cosine, on the widest SIMD that the processor has. The sums are
// whole numbers, so every processor gives the same results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nearword {

inline constexpr std::size_t dimension_multiple = 32;
inline constexpr std::size_t max_dimensions = 1024;  // a vector always fits on the stack

// Unit vectors, a byte a dimension: row i is its `dimensions` values times scales[i].
struct QuantisedRows {
    std::span<const std::int8_t> values;
    std::span<const float> scales;
    std::size_t dimensions = 0;  // a multiple of dimension_multiple
};

// Fills `values` with the direction of `vector` and returns the scale that gives it length 1,
// or 0 if it has no direction.
float quantise(std::span<const float> vector, std::span<std::int8_t> values);

// The reverse. The scale follows from the values, so it need not be stored.
float scale_of(std::span<const std::int8_t> values);
void dequantise(std::span<const std::int8_t> values, float scale, std::span<float> vector);

struct Neighbour {
    static constexpr std::uint32_t none = UINT32_MAX;
    std::uint32_t row = none;
    float cosine = -2;
};

// Fills `nearest` with the rows whose cosine with the unit vector `query` is above `floor`, nearest
// first, the earlier row on a tie. Places left over hold Neighbour::none. It allocates nothing.
void find_nearest(const QuantisedRows& rows, std::span<const float> query,
                  std::span<Neighbour> nearest, float floor = -2);

// A copy of a few rows that are searched often. Each lane of a register works on a row of its own,
// so no sum has to be gathered across lanes.
struct InterleavedRows {
    static constexpr std::size_t block_rows = 16;

    explicit InterleavedRows(const QuantisedRows& rows);

    std::vector<std::int16_t> values;  // by block, then by pair of dimensions, then by row
    std::vector<float> scales;         // filled up to whole blocks
    std::size_t count;
    std::size_t dimensions;
};

// The same for one or more queries, end to end. `nearest` has equally many places for each.
void find_nearest(const InterleavedRows& rows, std::span<const float> queries,
                  std::span<Neighbour> nearest, float floor = -2);

}  // namespace nearword
