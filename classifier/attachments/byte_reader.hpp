// Reads a binary format from the front. Past the end there are only zeros and empty views.
#pragma once

#include <cstdint>
#include <string_view>

namespace nearword {

class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    // Little-endian, of up to four bytes.
    std::uint32_t number(std::size_t size) {
        std::uint32_t value = 0;
        int shift = 0;
        for (const char byte : take(size)) {
            value |= std::uint32_t{static_cast<unsigned char>(byte)} << shift;
            shift += 8;
        }
        return value;
    }

    [[nodiscard]] bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

}  // namespace nearword
