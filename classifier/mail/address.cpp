#include "classifier/mail/address.hpp"

#include "classifier/text/ascii.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr auto npos = std::string_view::npos;

// The pieces of one mailbox: `"words" words (comment) <bracketed>`.
struct Pieces {
    std::string words;
    std::string comment;
    std::string_view bracketed;
    bool has_bare_address = false;
};

// Removes what precedes `closer`, and adds it to `text` without its backslashes.
void take_enclosed(std::string_view& value, char closer, std::string& text) {
    std::size_t at = 0;
    for (; at < value.size() && value[at] != closer; ++at) {
        if (value[at] == '\\' && at + 1 < value.size()) ++at;
        text += value[at];
    }
    value.remove_prefix(std::min(value.size(), at + 1));
}

Pieces take_mailbox(std::string_view& value) {
    Pieces pieces;
    while (!value.empty()) {
        const char c = value.front();
        value.remove_prefix(1);
        if (c == '"' && value.find('"') != npos) {
            take_enclosed(value, '"', pieces.words);
        } else if (c == '(' && value.find(')') != npos) {
            take_enclosed(value, ')', pieces.comment);
        } else if (c == '<') {
            // A decoded display name may hold brackets of its own; the real address comes last.
            if (!pieces.bracketed.empty()) pieces.words += pieces.bracketed;
            pieces.bracketed = take_until(value, '>');
        } else if ((c == ',' || c == ';') &&
                   (pieces.has_bare_address || !pieces.bracketed.empty())) {
            break;
        } else {
            const std::string_view rest = value.substr(0, find_any<'"', '(', '<', ',', ';'>(value));
            pieces.has_bare_address = pieces.has_bare_address || c == '@' || rest.find('@') != npos;
            (pieces.words += c) += rest;
            value.remove_prefix(rest.size());
        }
    }
    return pieces;
}

Address address_of(const Pieces& pieces) {
    const std::string_view words = trimmed(pieces.words);
    const std::string_view comment = trimmed(pieces.comment);
    if (!pieces.bracketed.empty() || !pieces.has_bare_address) {
        return {std::string(words.empty() ? comment : words), lowered(trimmed(pieces.bracketed))};
    }
    const std::size_t at = words.rfind('@');
    const std::size_t start = words.find_last_of(" :", at) + 1;
    return {std::string(comment.empty() ? trimmed(words.substr(0, start)) : comment),
            lowered(words.substr(start, words.find(' ', at) - start))};
}

}  // namespace

std::string_view Address::domain() const {
    const std::size_t at = address.rfind('@');
    return at == npos ? std::string_view() : std::string_view(address).substr(at + 1);
}

Address parse_address(std::string_view value) { return address_of(take_mailbox(value)); }

std::vector<std::string> addresses_in(std::string_view value) {
    std::vector<std::string> addresses;
    while (!value.empty()) {
        Address next = address_of(take_mailbox(value));
        if (!next.domain().empty()) addresses.push_back(std::move(next.address));
    }
    return addresses;
}

std::string plain_address(std::string_view address) {
    const std::string_view local = address.substr(0, address.rfind('@'));
    return lowered(local.substr(0, local.find('+', 1))) + lowered(address.substr(local.size()));
}

std::string host_of(std::string_view url) {
    url = trimmed(url);
    if (!starts_ignoring_case(url, "www.") && !url.starts_with("//")) {
        const std::string_view scheme = take_until(url, ':');
        // Browsers forgive missing slashes after these.
        const bool is_web =
            equal_ignoring_case(scheme, "https") || equal_ignoring_case(scheme, "http");
        if (!is_web && !(url.starts_with("//") && std::ranges::all_of(scheme, is_letter)))
            return {};
    }
    while (url.starts_with('/') || url.starts_with('\\')) url.remove_prefix(1);
    url = url.substr(0, find_any<'/', '\\', '?', '#'>(url));
    if (url.find('@') != npos) url.remove_prefix(url.rfind('@') + 1);
    url = url.substr(0, url.starts_with('[') ? url.find(']') + 1 : url.find(':'));
    std::string host =
        lowered(url.find('%') == npos ? url : valid_utf8(decode_hex_escapes(url, '%')));
    if (host.ends_with('.')) host.pop_back();
    return host;
}

}  // namespace nearword
