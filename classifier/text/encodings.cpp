#include "classifier/text/encodings.hpp"

#include <mimetic/codec/base64.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword {
namespace {

// The byte that the two digits at `at` spell, or -1.
[[gnu::always_inline]] inline int hex_byte(std::string_view text, std::size_t at) {
    if (at + 1 >= text.size()) return -1;
    const int high = hex_value(text[at]);
    const int low = hex_value(text[at + 1]);
    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

bool starts_with_base64_line(std::string_view text) {
    const std::string_view line = trimmed(text.substr(0, find_byte(text.substr(0, 100), 0, '\n')));
    return line.size() >= 4 && std::ranges::all_of(line, [](char c) {
               return is_letter(c) || is_digit(c) || c == '+' || c == '/' || c == '=';
           });
}

}  // namespace

std::string decode_base64(std::string_view encoded) {
    std::string without_bars;  // mimetic reads past its table on '|'
    if (encoded.find('|') != std::string_view::npos) {
        without_bars = encoded;
        std::erase(without_bars, '|');
        encoded = without_bars;
    }
    std::string decoded(encoded.size(), '\0');
    char* out = decoded.data();
    do {  // some senders pad every line
        const std::size_t padding = find_byte(encoded, 0, '=');
        mimetic::Base64::Decoder decoder;
        for (const char c : encoded.substr(0, padding)) decoder.process(c, out);
        decoder.flush(out);
        encoded.remove_prefix(find_where(
            encoded, padding, [](Bytes here, Bytes) { return (here > ' ') & (here != '='); }));
    } while (starts_with_base64_line(encoded));
    decoded.resize(out - decoded.data());
    return decoded;
}

std::string decode_quoted_printable(std::string_view encoded) {
    std::string decoded(encoded.size(), '\0');
    char* out = decoded.data();
    while (!encoded.empty()) {
        if (encoded.front() != '=') {
            const std::size_t literal = find_byte(encoded, 0, '=');
            out = std::copy_n(encoded.data(), literal, out);
            encoded.remove_prefix(literal);
        } else if (const int byte = hex_byte(encoded, 1); byte >= 0) {
            *out++ = static_cast<char>(byte);
            encoded.remove_prefix(3);
        } else {
            std::size_t end = 1;
            while (end < encoded.size() && encoded[end] != '\n' && is_space(encoded[end])) ++end;
            if (end == encoded.size()) break;
            const bool soft_break = encoded[end] == '\n';
            if (!soft_break) *out++ = '=';
            encoded.remove_prefix(soft_break ? end + 1 : 1);
        }
    }
    decoded.resize(out - decoded.data());
    return decoded;
}

std::string decode_hex_escapes(std::string_view encoded, char escape) {
    std::string decoded;
    for (std::size_t at = 0; at < encoded.size(); ++at) {
        const int byte = encoded[at] == escape ? hex_byte(encoded, at + 1) : -1;
        decoded += byte < 0 ? encoded[at] : static_cast<char>(byte);
        if (byte >= 0) at += 2;
    }
    return decoded;
}

}  // namespace nearword
