#include <algorithm>
#include <array>

#include "classifier/features/facts.hpp"
#include "classifier/mail/address.hpp"
#include "classifier/mail/redirect.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/words/look_alikes.hpp"
#include "classifier/words/respell.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_hosts = 24;
constexpr std::size_t max_redirects = 3;
constexpr std::size_t max_paths = 6;
constexpr std::size_t min_imitated_letters = 5;

// "examp1e" and Cyrillic "ехамрlе", but not "münchen" or "example24".
bool imitates_a_word(std::string_view site, const Lexicon& lexicon) {
    const std::string_view label = site.substr(0, site.find('.'));
    if (std::ranges::all_of(label, is_lower)) return false;
    const std::string name = without_punycode(label);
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

class LinkReader {
public:
    LinkReader(Features& features, std::string_view sender, const Lexicon& lexicon)
        : features_(features), sender_(sender), lexicon_(lexicon) {}

    // A hidden link can only raise signals.
    void add(const Link& link, bool is_shown) {
        const bool shows_address =
            starts_ignoring_case(link.text, "http") || starts_ignoring_case(link.text, "www.");
        const std::string shown = shows_address ? host_of(link.text) : "";
        std::string last_host;
        std::string inner;
        std::string_view target = link.target;
        for (std::size_t hops = 0; hops <= max_redirects; ++hops) {
            std::string host = host_of(target);
            if (host.empty()) break;
            add_target(target, host, is_shown);
            last_host = std::move(host);
            target = inner = inner_target(target);
        }
        if (shown.empty() || last_host.empty()) return;
        // An address may be shown whole, with the one that it carries.
        if (site_of(shown) != site_of(last_host) &&
            (site_of(shown) != site_of(host_of(link.target)) || inner_target(link.text).empty())) {
            features_.add_signal(Signal::misleading_link);
        }
    }

private:
    void add_target(std::string_view target, const std::string& host, bool is_shown) {
        if (has_host_as_user(target)) features_.add_signal(Signal::host_behind_user);
        if (std::ranges::find(hosts_, host) != hosts_.end()) return;
        hosts_.push_back(host);
        const std::string_view site = site_of(host);
        if (is_numeric(host)) {
            features_.add_signal(Signal::numeric_host);
        } else if (imitates_a_word(site, lexicon_)) {
            features_.add_signal(Signal::look_alike_host);
        }
        if (!is_shown || hosts_.size() > max_hosts) return;
        features_.add_fact(Group::link, "link to", host);
        if (!is_numeric(host)) {
            features_.add_fact(Group::link, "link to", site);
            features_.add_fact(Group::link, "link ending", host.substr(host.rfind('.') + 1));
        }
        if (host.find("xn--") != host.npos) features_.add_fact(Group::link, "punycode link", {});
        features_.add_fact(Group::link, "link to",
                           site == sender_ ? "(the sender's site)" : "(another site)");
        if (hosts_.size() <= max_paths) features_.add_words(Group::link, "in a link", target, 8);
    }

    // As in "http://bank.example@evil.example".
    static bool has_host_as_user(std::string_view target) {
        const std::string_view rest = target.substr(std::min(target.size(), target.find("//") + 2));
        const std::string_view authority = rest.substr(0, find_any<'/', '?', '#'>(rest));
        const std::size_t at = authority.find('@');
        return at != authority.npos && authority.find('.') < at;
    }

    Features& features_;
    std::string_view sender_;
    const Lexicon& lexicon_;
    std::vector<std::string> hosts_;
};

}  // namespace

void add_link_facts(Features& features, const Message& message, const Address& from,
                    const Lexicon& lexicon) {
    const std::string_view sender = site_of(from.domain());
    if (imitates_a_word(sender, lexicon)) features.add_signal(Signal::look_alike_host);
    if (!message.links.empty()) features.add_count(Group::link, "links", message.links.size());
    LinkReader reader(features, sender, lexicon);
    for (const Link& link : message.links) reader.add(link, true);
    for (const Link& link : message.hidden_links) reader.add(link, false);
}

}  // namespace nearword
