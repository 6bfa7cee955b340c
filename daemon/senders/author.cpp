#include "daemon/senders/author.hpp"

#include <algorithm>

#include "classifier/mail/address.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "daemon/senders/dkim/signature.hpp"
#include "daemon/senders/dkim/tags.hpp"

namespace nearword {

Author Author::of(const Message& message) {
    const Address from = parse_address(message.header("from"));
    Author author{.name = std::string(shortened(from.name, max_name_bytes))};
    if (from.domain().empty() || from.address.size() > max_address_bytes) return author;
    author.address = plain_address(from.address);
    author.domain = from.domain();
    author.site = site_of(author.domain);
    return author;
}

std::string_view Author::brand() const { return std::string_view(site).substr(0, site.find('.')); }

bool seems_signed(const Message& message, const Author& author) {
    if (author.site.empty()) return false;
    if (std::ranges::binary_search(message.traits, "auth:aligned")) return true;
    return std::ranges::any_of(message.headers, [&](const Header& header) {
        if (header.name != dkim::signature_header) return false;
        const auto tags = dkim::Tags::parse(header.value);
        return tags && site_of(lowered(tags->value("d"))) == author.site;
    });
}

std::string list_address_of(const Message& message) {
    constexpr std::string_view scheme = "mailto:";
    std::string_view value = message.header("list-post");
    const std::size_t start = value.find(scheme);
    if (start == std::string_view::npos) return {};
    value.remove_prefix(start + scheme.size());
    return plain_address(value.substr(0, value.find_first_of(">?")));
}

std::string plain_address(std::string_view address) {
    const std::size_t at = address.rfind('@');
    if (at == std::string_view::npos) return lowered(address);
    return lowered(address.substr(0, std::min(at, address.find('+', 1)))) +
           lowered(address.substr(at));
}

}  // namespace nearword
