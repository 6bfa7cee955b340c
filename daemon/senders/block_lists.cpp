#include "daemon/senders/block_lists.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "classifier/mail/address.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "daemon/config/endpoint.hpp"

namespace nearword {
namespace {

// "1.2.0.192" for 192.0.2.1. Empty for what no list can know.
std::string reversed_address(std::string_view client) {
    static const std::vector<std::string> private_networks{
        "127.0.0.0/8",   "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16",
        "100.64.0.0/10", "::1",        "fc00::/7",      "fe80::/10"};
    const std::optional<Network> network = parse_network(client);
    if (!network || in_networks(client, private_networks)) return {};
    const auto& bytes = network->address;
    if (in_networks(client, {"0.0.0.0/0"})) {
        return fmt::format("{}.{}.{}.{}", bytes[15], bytes[14], bytes[13], bytes[12]);
    }
    std::string digits;
    for (const std::uint8_t byte : bytes)
        digits.insert(0, fmt::format(".{:x}.{:x}", byte % 16, byte / 16));
    return digits.substr(1);
}

std::vector<std::string> sites_named_in(const Message& message) {
    std::vector<std::string> sites;
    const auto add = [&](std::string_view host) {
        const std::string_view site = site_of(host);
        // Lists of domains answer an address with an error.
        const bool is_domain = is_dns_name(site) && !is_digit(site.back());
        if (is_domain && std::ranges::count(sites, site) == 0) sites.emplace_back(site);
    };
    add(parse_address(message.header("from")).domain());
    for (const Link& link : message.links) {
        if (sites.size() == BlockListQuery::max_sites) break;
        add(host_of(link.target));
    }
    return sites;
}

// Lists refuse a query with 127.0.0.1, 127.255.255.x or 127.0.x.255, and a resolver that rewrites
// absent names answers from outside 127.0.0.0/8.
bool is_listing(const std::string& address) {
    return address[0] == 127 && address[1] != '\xFF' && address[3] != '\xFF' &&
           address != std::string_view("\x7F\0\0\1", 4);
}

}  // namespace

BlockListQuery::BlockListQuery(const BlockListSettings& lists, std::string_view client,
                               const Message& message) {
    const auto entry = [](const std::string& name, std::string_view subject,
                          const std::string& zone) {
        return Entry{{name + '.' + lowered(zone), dns::Type::a}, std::string(subject), zone};
    };
    if (const std::string name = lists.clients.empty() ? "" : reversed_address(client);
        !name.empty()) {
        for (const std::string& zone : lists.clients)
            of_client_.push_back(entry(name, client, zone));
    }
    if (lists.domains.empty()) return;
    for (const std::string& site : sites_named_in(message)) {
        for (const std::string& zone : lists.domains) of_sites_.push_back(entry(site, site, zone));
    }
}

std::vector<dns::Question> BlockListQuery::questions() const {
    std::vector<dns::Question> questions;
    for (const auto* entries : {&of_client_, &of_sites_}) {
        std::ranges::transform(*entries, std::back_inserter(questions), &Entry::question);
    }
    return questions;
}

std::vector<Evidence> BlockListQuery::evidence(const dns::Answers& answers) const {
    std::vector<Evidence> evidence;
    for (const auto* entries : {&of_client_, &of_sites_}) {
        const auto listed = std::ranges::find_if(*entries, [&](const Entry& entry) {
            return std::ranges::any_of(dns::answer_to(entry.question, answers).records, is_listing);
        });
        if (listed == entries->end()) continue;
        // A zone's first labels may be a subscriber's secret key.
        evidence.push_back(
            {"block lists",
             fmt::format("{} is listed by {}", listed->subject, site_of(lowered(listed->zone))),
             listing_weight});
    }
    return evidence;
}

}  // namespace nearword
