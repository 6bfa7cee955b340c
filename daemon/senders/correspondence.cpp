#include "daemon/senders/correspondence.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "classifier/mail/address.hpp"
#include "classifier/mail/shared_domains.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/support/ascii.hpp"
#include "classifier/support/sha256.hpp"

namespace nearword {
namespace {

// Stored keys depend on these, so they must never change.
std::uint64_t key_of_parts(std::initializer_list<std::string_view> parts) {
    Sha256 hash;
    for (const std::string_view part : parts) hash.add(part).add("\n");
    std::uint64_t key = 0;
    for (const unsigned char byte : hash.finish().substr(0, sizeof key)) key = key << 8U | byte;
    return key;
}

std::string_view domain_in(std::string_view address) {
    return address.substr(address.rfind('@') + 1);
}

std::uint64_t contact_key(std::string_view user, std::string_view other) {
    return key_of_parts({"contact", user, other});
}

// A colleague of the addressee may be the one who answers.
std::uint64_t reply_key(std::string_view user, std::string_view other, std::string_view id) {
    const std::string_view site = site_of(domain_in(other));
    return key_of_parts({"reply", user, is_shared_domain(site) ? other : site, id});
}

std::uint64_t public_key(std::string_view id) { return key_of_parts({"public", id}); }

// Of a header such as References, the last first.
std::vector<std::string_view> message_ids_in(std::string_view value) {
    std::vector<std::string_view> ids;
    while (ids.size() < Correspondence::max_references) {
        const std::size_t start = value.rfind('<');
        if (start == std::string_view::npos) break;
        ids.push_back(value.substr(start + 1, value.find('>', start) - start - 1));
        value = value.substr(0, start);
    }
    return ids;
}

bool is_list(const std::string& address, const KnownSenders& known) {
    constexpr std::array<std::string_view, 6> hosts{"googlegroups", "groups",   "list",
                                                    "lists",        "listserv", "mailman"};
    std::string_view domain = domain_in(address);
    return std::ranges::count(hosts, take_until(domain, '.')) > 0 ||
           known.has(KnownSenders::Feature::list_address, address);
}

// RFC 3834. A holiday notice answers spam too.
bool is_automatic(const Message& message) {
    const std::string_view submitted = message.header("auto-submitted");
    return starts_ignoring_case(submitted, "auto-replied") ||
           equal_ignoring_case(message.header("precedence"), "auto_reply") ||
           starts_ignoring_case(message.header("content-type"), "multipart/report");
}

}  // namespace

std::uint64_t hash_of_address(std::string_view address) {
    return key_of_parts({"address", plain_address(address)});
}

std::vector<std::string> addressees_of(const Message& message) {
    std::vector<std::string> addresses;
    for (const std::string_view name : {"to", "cc"}) {
        std::ranges::move(addresses_in(message.header(name)), std::back_inserter(addresses));
    }
    return addresses;
}

std::vector<Acquaintance> acquaintances_of(const Message& sent, std::string_view sender,
                                           std::vector<std::string> recipients,
                                           const KnownSenders& known, std::int64_t time) {
    if (recipients.empty()) recipients = addressees_of(sent);
    if (is_automatic(sent) || recipients.size() > max_addressees) return {};
    std::set<std::string> users{plain_address(sender), Author::of(sent).address};
    users.erase("");
    for (std::string& recipient : recipients) recipient = plain_address(recipient);
    const auto ids = message_ids_in(sent.header("message-id"));
    const bool is_private = !ids.empty() && std::ranges::none_of(recipients, [&](const auto& one) {
        return is_list(one, known);
    });

    std::vector<Acquaintance> acquaintances;
    for (const std::string& user : users) {
        for (const std::string& other : recipients) {
            if (users.contains(other)) continue;
            Acquaintance one{contact_key(user, other), hash_of_address(user),
                             hash_of_address(other), time};
            acquaintances.push_back(one);
            if (ids.empty()) continue;
            one.key = is_private ? reply_key(user, other, ids.front()) : public_key(ids.front());
            acquaintances.push_back(one);
        }
    }
    return acquaintances;
}

Acquaintance disproof_of(const Message& message, const Author& author, std::int64_t time) {
    return {key_of_parts({"disproved", identity_of(message)}), 0, hash_of_address(author.address),
            time};
}

void Correspondence::add(std::span<const std::uint64_t> keys) {
    const std::lock_guard lock(mutex_);
    for (const std::uint64_t key : keys) keys_.add(key);
}

bool Correspondence::has(std::uint64_t key) const {
    const std::shared_lock lock(mutex_);
    return keys_.find(key) != Numbering::absent;
}

std::size_t Correspondence::size() const {
    const std::shared_lock lock(mutex_);
    return keys_.size();
}

bool Correspondence::is_reply(const Message& message, const Author& author,
                              std::span<const std::string> recipients) const {
    if (recipients.size() > max_recipients) return false;
    std::vector<std::string_view> ids = message_ids_in(message.header("references"));
    std::ranges::copy(message_ids_in(message.header("in-reply-to")), std::back_inserter(ids));
    return std::ranges::any_of(ids, [&](std::string_view id) {
        const auto was_sent_by = [&](const std::string& recipient) {
            return has(reply_key(plain_address(recipient), author.address, id));
        };
        return std::ranges::any_of(recipients, was_sent_by) && !has(public_key(id));
    });
}

bool Correspondence::is_contact(const Author& author,
                                std::span<const std::string> recipients) const {
    return recipients.size() <= max_recipients &&
           std::ranges::any_of(recipients, [&](const std::string& recipient) {
               return has(contact_key(plain_address(recipient), author.address));
           });
}

std::vector<Acquaintance> Correspondence::published_by(const Message& message, const Author& author,
                                                       std::int64_t time) const {
    const std::string list = list_address_of(message);
    if (list.empty()) return {};
    std::vector<Acquaintance> found;
    for (const std::string_view id : message_ids_in(message.header("message-id"))) {
        if (has(reply_key(author.address, list, id))) {
            found.push_back(
                {public_key(id), hash_of_address(author.address), hash_of_address(list), time});
        }
    }
    return found;
}

}  // namespace nearword
