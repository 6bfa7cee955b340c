// The one search kernel: nearest rows of an int8 matrix by cosine, on the widest SIMD that the
// processor has. The sums are whole numbers, so every processor gives the same results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

// `queries` is one or more unit vectors, end to end, and `nearest` has k places for each. They
// get that query's rows with a cosine above `floor`, nearest first, the earlier row on a tie.
// Places left over hold Neighbour::none. It allocates nothing. Queries in one call share the
// work of reading the rows, four at a time.
void find_nearest(const QuantisedRows& rows, std::span<const float> queries,
                  std::span<Neighbour> nearest, float floor = -2);

}  // namespace nearword
