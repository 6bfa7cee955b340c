// What a text is about: the mean of its words' vectors, in which common words count for little.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace nearword {

class VectorTable;

inline constexpr std::size_t max_text_vector_bytes = 16384;  // the rest of a text is not read

// A byte a dimension, as quantise() gives it; empty if no word has a vector.
std::vector<std::int8_t> text_vector(const VectorTable& table, std::string_view text);

}  // namespace nearword
