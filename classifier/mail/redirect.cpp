#include "classifier/mail/redirect.hpp"

#include "classifier/text/ascii.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::string_view http_in_base64 = "aHR0c";
constexpr std::string_view amp_path = "/amp/s/";

std::string from_base64(std::string_view text) {
    std::string encoded = decode_hex_escapes(text.substr(0, text.find_first_of("&#./")), '%');
    std::ranges::replace(encoded, '-', '+');
    std::ranges::replace(encoded, '_', '/');
    return decode_base64(encoded);
}

// `text` starts with "http". Returns nothing if it is only a word.
std::string from_scheme(std::string_view text) {
    const std::string_view rest = text.substr(starts_ignoring_case(text, "https") ? 5 : 4);
    if (rest.starts_with(":/")) return std::string(text.substr(0, text.find('&')));
    const bool is_proofpoint = rest.starts_with("-3A__");
    const bool is_encoded_twice = starts_ignoring_case(rest, "%253A");
    const bool is_encoded = starts_ignoring_case(rest, "%3A") || starts_ignoring_case(rest, ":%2F");
    if (!is_proofpoint && !is_encoded_twice && !is_encoded) return {};
    std::string target(text.substr(0, text.find_first_of("&#")));
    if (is_proofpoint) std::ranges::replace(target, '_', '/');
    target = decode_hex_escapes(target, is_proofpoint ? '-' : '%');
    return is_encoded_twice ? decode_hex_escapes(target, '%') : target;
}

std::string find_target(std::string_view rest) {
    for (std::size_t at = 0;; ++at) {
        at = find_where(rest, at, [](Bytes here, Bytes next) {
            return (((here | 0x20) == 'h') & ((next | 0x20) == 't')) |
                   ((here == 'a') & (next == 'H'));
        });
        if (at == rest.size()) return {};
        const std::string_view text = rest.substr(at);
        std::string target;
        if (starts_ignoring_case(text, "http")) target = from_scheme(text);
        if (text.starts_with(http_in_base64)) target = from_base64(text);
        if (!target.empty()) return target;
    }
}

}  // namespace

std::string inner_target(std::string_view url) {
    const std::size_t host = url.find("//");
    const std::size_t path =
        find_any<'/', '?', '#'>(url, host == std::string_view::npos ? 0 : host + 2);
    if (path == url.size()) return {};
    url.remove_prefix(path);
    std::string target = url.starts_with(amp_path)
                             ? "https://" + std::string(url.substr(amp_path.size()))
                             : find_target(url);
    // Even the letters of "http" may be encoded.
    if (target.empty() && (url.find("%6") != url.npos || url.find("%7") != url.npos))
        target = find_target(decode_hex_escapes(url, '%'));
    return target.empty() ? target : valid_utf8(target);
}

}  // namespace nearword
