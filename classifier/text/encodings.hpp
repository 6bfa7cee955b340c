// Transfer encodings. Damaged input is decoded as far as a mail client would decode it.
#pragma once

#include <string>
#include <string_view>

namespace nearword {

// Stops at a plain footer that a mailing list has put after the padding.
std::string decode_base64(std::string_view encoded);

std::string decode_quoted_printable(std::string_view encoded);

// Turns `escape` and two hexadecimal digits into a byte: '%' in RFC 2231, '=' in RFC 2047.
std::string decode_hex_escapes(std::string_view encoded, char escape);

// The value of a hexadecimal digit, or -1.
constexpr int hex_value(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    const int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

}  // namespace nearword
