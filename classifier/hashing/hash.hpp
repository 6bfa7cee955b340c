// XXH3. Stored files depend on these values, so the function must never change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nearword {

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

// 32 hexadecimal digits of the 128-bit hash.
std::string digest_of(std::string_view bytes);

// 16 hexadecimal digits.
std::string to_hex(std::uint64_t value);

}  // namespace nearword
