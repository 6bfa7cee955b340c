#include "daemon/senders/author.hpp"

#include <algorithm>

#include "classifier/mail/address.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "daemon/senders/dkim/signature.hpp"
#include "daemon/senders/dkim/tags.hpp"

namespace nearword {
namespace {

bool has_signature(const Message& message, const auto& is_wanted) {
    return std::ranges::any_of(message.headers, [&](const Header& header) {
        return header.name == dkim::signature_header && is_wanted(header.value);
    });
}

}  // namespace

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

std::string_view Author::local_part() const {
    return std::string_view(address).substr(0, address.rfind('@'));
}

bool seems_vouched_for(const Message& message) {
    return std::ranges::binary_search(message.traits, "auth:aligned");
}

bool seems_signed(const Message& message, const Author& author) {
    const auto is_aligned = [&](std::string_view value) {
        const auto tags = dkim::Tags::parse(value);
        return tags && site_of(lowered(tags->value("d"))) == author.site;
    };
    return !author.site.empty() &&
           (seems_vouched_for(message) || has_signature(message, is_aligned));
}

bool seems_provable(const Message& message, const Author& author) {
    const auto could_prove = [&](std::string_view value) {
        const auto signature = dkim::Signature::parse(value);
        return signature && site_of(signature->domain) == author.site && !signature->limits_body &&
               (message.subject.empty() || std::ranges::count(signature->headers, "subject") > 0);
    };
    return !author.site.empty() &&
           (seems_vouched_for(message) || has_signature(message, could_prove));
}

std::string list_address_of(const Message& message) {
    constexpr std::string_view scheme = "mailto:";
    std::string_view value = message.header("list-post");
    const std::size_t start = value.find(scheme);
    if (start == std::string_view::npos) return {};
    value.remove_prefix(start + scheme.size());
    return plain_address(value.substr(0, value.find_first_of(">?")));
}

}  // namespace nearword
