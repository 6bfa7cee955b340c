#include "classifier/features/identity.hpp"

#include <algorithm>
#include <span>

#include "classifier/features/domain_names.hpp"
#include "classifier/mail/address.hpp"
#include "classifier/mail/shared_domains.hpp"
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/name_table.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/words/look_alikes.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_name_bytes = 120;
constexpr std::size_t max_compared_hosts = 40;

using enum IdentityFact;

// Words of a sender's role, which are in names and domains that have nothing else in common.
bool is_generic(std::string_view word) {
    // clang-format off
    static constexpr auto words = name_list({
        "account", "admin", "and", "com", "email", "for", "from", "info", "mail", "net", "news",
        "online", "org", "security", "service", "services", "support", "team", "the", "via", "www",
    });
    // clang-format on
    return words.has(word);
}

// Without accents; empty unless it is in the Latin alphabet, as domains are.
std::string_view ascii_spelling(const Tokens& tokens, const TextToken& token, std::string& room) {
    const std::string_view spelling = tokens.spelling(token);
    if (token.kind == TokenKind::mark || token.kind == TokenKind::characters) return {};
    if (std::ranges::all_of(spelling, is_ascii)) return spelling;
    return has_latin_letter(spelling) && into_ascii(spelling, room) ? room : std::string_view();
}

// "harborbooks" of "harbor-books.example" and of "harborbooksmail.example".
std::string brand_of(std::string_view site) {
    std::string brand = without_punycode(first_label(site));
    if (std::string ascii; into_ascii(brand, ascii)) brand = ascii;
    std::erase(brand, '-');
    for (const std::string_view suffix : {"email", "mail"}) {
        if (brand.size() >= suffix.size() + 4 && brand.ends_with(suffix)) {
            return brand.substr(0, brand.size() - suffix.size());
        }
    }
    return brand;
}

// Whether a run of tokens spells `brand`, as "Harbor Books" does. A mail address does not count.
bool spells(const Tokens& tokens, std::string_view brand) {
    std::string room;
    const std::span list(tokens.list);
    for (std::size_t start = 0; start < list.size() && !brand.empty(); ++start) {
        const char initial = tokens.spellings[list[start].offset];
        if (initial != brand.front() && (is_ascii(initial) || !list[start].is_word())) continue;
        if (start > 0 && tokens.spelling(list[start - 1]) == "@") continue;
        std::string_view rest = brand;
        for (const TextToken& token : list.subspan(start)) {
            if (token.kind == TokenKind::mark) continue;
            const std::string_view word = ascii_spelling(tokens, token, room);
            if (word.empty() || !rest.starts_with(word)) break;
            rest.remove_prefix(word.size());
            if (rest.empty()) return true;
        }
    }
    return false;
}

class IdentityReader {
public:
    IdentityReader(const Message& message, Address from)
        : message_(message), from_(std::move(from)), site_(site_of(from_.domain())) {
        // A shared site is not the sender's, so nothing can agree with it.
        if (!is_shared_domain(site_) && !is_hosted(site_)) brand_ = brand_of(site_);
    }

    Identity read(const Tokens& text) {
        read_domain();
        read_name();
        read_links();
        read_headers();
        note(domain_in_text, spells(text, brand_));
        return facts_;
    }

private:
    void note(IdentityFact fact, bool holds = true) {
        if (holds) facts_.set(static_cast<std::size_t>(fact));
    }

    void read_domain() {
        const std::string_view domain = from_.domain();
        note(free_mailbox, is_shared_domain(site_));
        note(hosted_sender, is_hosted(site_));
        note(random_domain, looks_random(domain));
        note(digits_in_domain, std::ranges::any_of(brand_, is_digit));
        note(deep_subdomain, std::ranges::count(domain, '.') > std::ranges::count(site_, '.') + 1);
        note(cheap_ending, has_cheap_ending(site_));
        note(restricted_ending, has_restricted_ending(site_));
    }

    void read_name() {
        thread_local Tokens name;
        name.read(shortened(from_.name, max_name_bytes));
        std::string room;
        std::string initials;
        bool in_domain = false;
        bool in_address = false;
        for (const TextToken& token : name.list) {
            if (name.spelling(token) == "@") break;  // an address as a name is a signal of its own
            note(decorated_name, token.disguise != Disguise::none ||
                                     name.spelling(token).find_first_of("_!$*") == 0);
            const std::string_view word = ascii_spelling(name, token, room);
            if (word.empty() || token.disguise != Disguise::none) continue;
            initials += word.front();
            if (word.size() < 3 || is_generic(word)) continue;
            in_domain |= word.size() > 3 ? brand_.find(word) != brand_.npos
                                         : brand_.starts_with(word) || brand_.ends_with(word);
            in_address |= from_.address.find(word) != from_.address.npos;
        }
        if (initials.empty()) return;
        in_domain |=
            spells(name, brand_) || (brand_.size() > 2 && initials.find(brand_) != initials.npos);
        note(in_domain ? name_in_domain : in_address ? name_in_address : name_unrelated);
    }

    void read_links() {
        std::vector<std::string> hosts;
        bool own = false;
        bool hosted = false;
        for (const Link& link : message_.links) {
            std::string host = host_of(link.target);
            if (host.empty() || std::ranges::count(hosts, host) > 0) continue;
            const std::string_view site = site_of(host);
            const bool is_cheap = site != site_ && has_cheap_ending(site);
            if (is_hosted(site)) {
                hosted |= !link.text.empty();  // pictures are hosted anywhere
            } else if (!is_cheap && !brand_.empty()) {
                own |= brand_of(site) == brand_;
            }
            note(link_to_cheap_ending, is_cheap);
            hosts.push_back(std::move(host));
            if (hosts.size() == max_compared_hosts) break;
        }
        if (!hosts.empty()) note(own ? link_to_sender : links_elsewhere);
        note(link_to_hosting, hosted && !own);
    }

    void read_headers() {
        const Address reply = parse_address(message_.header("reply-to"));
        if (!reply.domain().empty() && reply.address != from_.address) {
            const std::string_view site = site_of(reply.domain());
            note(reply_to_free_mailbox, is_shared_domain(site));
            note(reply_elsewhere, !is_shared_domain(site) && brand_of(site) != brand_);
        }
        bool is_signed = false;
        bool own = false;
        for (const Header& header : message_.headers) {
            if (header.name != "dkim-signature") continue;
            is_signed = true;
            own |= header.value.find(site_) != header.value.npos;
        }
        note(signed_by_others, is_signed && !own);
        const std::string_view date = message_.header("date");
        note(malformed_date, !date.empty() && date.find(':') == date.npos);
    }

    const Message& message_;
    Address from_;
    std::string_view site_;
    std::string brand_;
    Identity facts_;
};

}  // namespace

double log_odds_of(const Identity& identity) {
    double sum = 0;
    for (std::size_t fact = 0; fact < identity.size(); ++fact) {
        if (identity[fact]) sum += identity_priors[fact].log_odds;
    }
    return sum;
}

Identity identity_facts(const Message& message, const Tokens& text) {
    if (message.header("from").empty()) return {};  // bare text, which nobody sent
    Address from = parse_address(message.header("from"));
    if (from.domain().find('.') == std::string_view::npos) {
        return Identity().set(static_cast<std::size_t>(no_address));
    }
    return IdentityReader(message, std::move(from)).read(text);
}

}  // namespace nearword
