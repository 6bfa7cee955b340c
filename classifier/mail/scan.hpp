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

namespace nearword {

using Bytes = unsigned char __attribute__((vector_size(16)));

// The first place at or after `from` that `test(here, next)` marks, or text.size(). `next` holds
// the byte after each byte of `here`, and 0 after the last.
template <class Test>
[[gnu::always_inline]] inline std::size_t find_where(std::string_view text, std::size_t from,
                                                     Test test) {
    constexpr std::size_t width = sizeof(Bytes);
    const auto first_marked = [&](const char* bytes) -> std::size_t {
        Bytes here;
        Bytes next;
        std::memcpy(&here, bytes, width);
        std::memcpy(&next, bytes + 1, width);
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(test(here, next));
        static_assert(std::endian::native == std::endian::little);
        if ((halves[0] | halves[1]) == 0) return width;
        return halves[0] != 0 ? std::countr_zero(halves[0]) / 8
                              : 8 + std::countr_zero(halves[1]) / 8;
    };
    for (; from + width < text.size(); from += width) {
        const std::size_t marked = first_marked(text.data() + from);
        if (marked < width) return from + marked;
    }
    if (from >= text.size()) return text.size();
    std::array<char, width + 1> rest{};
    std::memcpy(rest.data(), text.data() + from, text.size() - from);
    return std::min(text.size(), from + first_marked(rest.data()));
}

inline std::size_t find_byte(std::string_view text, std::size_t from, unsigned char wanted) {
    return find_where(text, from, [=](Bytes here, Bytes) { return here == wanted; });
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
// Only dropping every such mark makes all copies equal.
constexpr std::string_view without_mbox_quoting(std::string_view line) {
    if (!line.starts_with('>')) return line;
    const std::string_view rest = line.substr(std::min(line.size(), line.find_first_not_of('>')));
    return rest.starts_with("From ") ? rest : line;
}

}  // namespace nearword
