// Searching text sixteen bytes at a time, with the compiler's portable vectors.
//
// Runs in mail are short, so an inlined baseline loop beats a call through run-time dispatch.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace nearword {

using Bytes = unsigned char __attribute__((vector_size(16)));

inline Bytes load_bytes(const char* from) {
    Bytes bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

// One bit for each byte of a comparison's result.
template <class Comparison>
unsigned bits_of(Comparison marks) {
#ifdef __SSE2__
    return _mm_movemask_epi8(std::bit_cast<__m128i>(marks));
#else
    static_assert(std::endian::native == std::endian::little);
    const auto gather = [](std::uint64_t half) {
        return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
    };
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(marks);
    return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

// The first place at or after `from` that `test(here, next)` marks, or text.size(). `next` holds
// the byte after each byte of `here`, and 0 after the last.
template <class Test>
[[gnu::always_inline]] inline std::size_t find_where(std::string_view text, std::size_t from,
                                                     Test test) {
    constexpr std::size_t width = sizeof(Bytes);
    for (; from + width < text.size(); from += width) {
        const char* const at = text.data() + from;
        const unsigned marks = bits_of(test(load_bytes(at), load_bytes(at + 1)));
        if (marks != 0) return from + std::countr_zero(marks);
    }
    if (from >= text.size()) return text.size();

    // The last block overlaps what was searched, or else is filled up with zeros.
    const std::size_t start = text.size() - std::min(text.size(), width);
    Bytes last{};
    if (text.size() >= width) {
        last = load_bytes(text.data() + start);
    } else {
        std::memcpy(&last, text.data(), text.size());
    }
    const Bytes next = __builtin_shufflevector(last, Bytes{}, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
                                               13, 14, 15, 16);
    const unsigned marks = bits_of(test(last, next)) >> (from - start);
    return std::min(text.size(), from + std::countr_zero(marks));
}

inline std::size_t find_byte(std::string_view text, std::size_t from, unsigned char wanted) {
    return find_where(text, from, [=](Bytes here, Bytes) { return here == wanted; });
}

// As string_view::find_first_of() is, but for the end in place of npos, and many times as fast.
template <char... Wanted>
std::size_t find_any(std::string_view text, std::size_t from = 0) {
    return find_where(text, from, [](Bytes here, Bytes) { return ((here == Wanted) | ...); });
}

inline std::size_t find_pair(std::string_view text, std::size_t from, unsigned char first,
                             unsigned char second) {
    return find_where(text, from,
                      [=](Bytes here, Bytes next) { return (here == first) & (next == second); });
}

// Skips blanks, line ends and control characters.
inline std::size_t skip_blank(std::string_view text, std::size_t from) {
    return find_where(text, from, [](Bytes here, Bytes) { return here > ' '; });
}

// The start of the line after the one that holds `from`, or text.size().
inline std::size_t next_line(std::string_view text, std::size_t from) {
    return std::min(text.size(), find_byte(text, from, '\n') + 1);
}

// An mbox turns "From " at the start of a line into ">From ", and ">From " into ">>From " or not.
// Quoted-printable can start a line anywhere, so only dropping every such mark makes copies equal.
constexpr std::string_view without_mbox_quoting(std::string_view line) {
    if (!line.starts_with('>')) return line;
    const std::string_view rest = line.substr(std::min(line.size(), line.find_first_not_of('>')));
    return rest.starts_with("From ") ? rest : line;
}

}  // namespace nearword
