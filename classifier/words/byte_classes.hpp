#pragma once

#include <cstdint>

namespace nearword {

// Bit N describes byte N of a block of 64.
struct ByteClasses {
    std::uint64_t letters = 0;
    std::uint64_t digits = 0;
    std::uint64_t beyond_ascii = 0;
    std::uint64_t blanks = 0;   // spaces and control characters
    std::uint64_t repeats = 0;  // equal to the byte before it in the block
};

// Also puts the block's ASCII letters in lower case. Reads 65 bytes.
ByteClasses classify_and_lower(char* block);

}  // namespace nearword
