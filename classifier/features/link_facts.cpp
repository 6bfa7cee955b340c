#include <algorithm>
#include <array>

#include "classifier/features/facts.hpp"
#include "classifier/mail/address.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/words/look_alikes.hpp"
#include "classifier/words/respell.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_hosts = 24;
constexpr std::size_t max_paths = 6;
constexpr std::size_t min_imitated_letters = 5;

// "examp1e" and Cyrillic "ехамрlе", but not "münchen" or "example24".
bool imitates_a_word(std::string_view site, const Lexicon& lexicon) {
    const std::string name = without_punycode(site.substr(0, site.find('.')));
    std::string plain;
    for (std::string_view rest = name; !rest.empty();) {
        const std::string_view part = take_until(rest, '-');
        if (into_one_alphabet(part, true, plain)) return true;
        const bool digits =
            std::ranges::any_of(part, is_digit) && std::ranges::any_of(part, is_lower);
        if ((digits || !has_latin_letter(part)) && into_ascii(part, plain) &&
            plain.size() >= min_imitated_letters && respell(plain, lexicon, false)) {
            return true;
        }
    }
    return false;
}

bool is_numeric(std::string_view host) {
    return host.starts_with('[') || is_digit(host.back());  // no top-level domain ends in a digit
}

void add_host(Features& features, std::string_view host, const Lexicon& lexicon) {
    features.add_fact(Group::link, "link to", host);
    if (is_numeric(host)) return features.add_signal(Signal::numeric_host);
    features.add_fact(Group::link, "link to", site_of(host));
    features.add_fact(Group::link, "link ending", host.substr(host.rfind('.') + 1));
    if (host.find("xn--") != host.npos) features.add_fact(Group::link, "punycode link", {});
    if (imitates_a_word(site_of(host), lexicon)) features.add_signal(Signal::look_alike_host);
}

void add_deceptions(Features& features, const Link& link, std::string_view host) {
    const std::string_view target = link.target;
    const std::string_view rest = target.substr(std::min(target.size(), target.find("//") + 2));
    const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
    if (const std::size_t at = authority.find('@');
        at != authority.npos && authority.find('.') < at) {
        features.add_signal(Signal::host_behind_user);
    }
    if (starts_ignoring_case(link.text, "http") || starts_ignoring_case(link.text, "www.")) {
        const std::string shown = host_of(link.text);
        if (!shown.empty() && site_of(shown) != site_of(host)) {
            features.add_signal(Signal::misleading_link);
        }
    }
}

}  // namespace

void add_link_facts(Features& features, const Message& message, const Lexicon& lexicon) {
    const Address from = parse_address(message.header("from"));
    const std::string_view sender = site_of(from.domain());
    if (imitates_a_word(sender, lexicon)) features.add_signal(Signal::look_alike_host);
    if (message.links.empty()) return;

    features.add_count(Group::link, "links", message.links.size());
    std::vector<std::string> hosts;
    for (const Link& link : message.links) {
        std::string host = host_of(link.target);
        if (host.empty()) continue;
        add_deceptions(features, link, host);
        if (hosts.size() == max_hosts || std::ranges::find(hosts, host) != hosts.end()) continue;
        add_host(features, host, lexicon);
        features.add_fact(Group::link, "link to",
                          site_of(host) == sender ? "(the sender's site)" : "(another site)");
        if (hosts.size() < max_paths) features.add_words(Group::link, "in a link", link.target, 8);
        hosts.push_back(std::move(host));
    }
}

}  // namespace nearword
