#include "daemon/senders/impersonation.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "classifier/text/ascii.hpp"
#include "daemon/senders/likeness.hpp"
#include "daemon/senders/link_sites.hpp"

namespace nearword {
namespace {

using Number = KnownSenders::Number;
using Feature = KnownSenders::Feature;

// Fingerprints in common. Each stands for about eight letters.
constexpr int a_line = 4;
constexpr int a_paragraph = 12;
constexpr std::size_t min_imitated_letters = 4;
constexpr std::size_t min_misspelt_letters = 6;  // shorter real names are often a typo apart

// How a domain compares with a known site.
enum class Kinship {
    none,
    subdomain,     // bank.other.example, as a help desk's customer also has
    other_ending,  // bank.de
    extended,      // bank-team.example
    misspelt,      // bnak.example
    disguised,     // b4nk.example
};

Kinship kinship_of(const Author& author, std::string_view known_brand) {
    if (author.brand() == known_brand) return Kinship::other_ending;
    const std::string known = outline_of(known_brand);
    if (known.size() < min_imitated_letters) return Kinship::none;
    const std::string own = outline_of(author.brand());
    if (own == known) {
        const auto unhyphenated = [](std::string_view label) {
            std::string letters(label);
            std::erase(letters, '-');
            return letters;
        };
        return unhyphenated(author.brand()) == unhyphenated(known_brand) ? Kinship::other_ending
                                                                         : Kinship::disguised;
    }
    if (known.size() >= min_misspelt_letters && is_one_typo_apart(own, known)) {
        return Kinship::misspelt;
    }
    if (own.find(known) != std::string::npos) return Kinship::extended;
    return outline_of(author.domain).find(known) != std::string::npos ? Kinship::subdomain
                                                                      : Kinship::none;
}

// How many of a text's fingerprints each known site owns.
struct Resemblance {
    std::map<Number, int> by_site;
    int fingerprints = 0;

    Resemblance(std::string_view text, const KnownSenders& known) {
        std::vector<Fingerprint> all = fingerprints_of(text);
        fingerprints = static_cast<int>(all.size());
        std::vector<std::pair<std::uint64_t, Number>> owned;
        known.features().find_each(std::span(all), KnownSenders::nobody,
                                   [&](const Fingerprint& one, Number owner) {
                                       if (owner < known.size()) owned.emplace_back(one.key, owner);
                                   });
        std::ranges::sort(owned);
        owned.erase(std::unique(owned.begin(), owned.end()), owned.end());
        for (const auto& [key, owner] : owned) ++by_site[owner];
    }

    [[nodiscard]] int to(Number site) const {
        const auto found = by_site.find(site);
        return found == by_site.end() ? 0 : found->second;
    }

    [[nodiscard]] Number closest() const {
        const auto best =
            std::ranges::max_element(by_site, {}, [](auto& one) { return one.second; });
        return best == by_site.end() || best->second < a_line ? KnownSenders::nobody : best->first;
    }
};

enum class Destination { home, nowhere, mixed, elsewhere };

// Links that other good mail has too, such as a mailing service's, count for neither side.
Destination destination_of(const Message& message, Number site, const KnownSenders& known) {
    LinkCount home;
    LinkCount usual;
    LinkCount common;
    LinkCount strange;
    for (const auto& [linked, links] : link_sites_of(message)) {
        LinkCount& count = linked == known.name(site)                   ? home
                           : known.has(Feature::own_link, linked, site) ? usual
                           : known.has(Feature::linked_site, linked)    ? common
                                                                        : strange;
        count.all += links.all;
        count.worded += links.worded;
    }
    if (strange.all == 0)
        return home.all + usual.all > 0 ? Destination::home : Destination::nowhere;
    // A forger keeps the real images, and the row of links to social networks.
    const auto kind =
        home.worded + usual.worded + strange.worded > 0 ? &LinkCount::worded : &LinkCount::all;
    return 3 * strange.*kind > 3 * home.*kind + usual.*kind ? Destination::elsewhere
                                                            : Destination::mixed;
}

// A forward, a reply or a list's copy says whose text it carries.
bool passes_on(const Message& message, std::string_view site) {
    const std::string text = lowered(message.text.substr(0, fingerprinted_bytes));
    std::string_view rest = text;
    for (take_until(rest, '@'); !rest.empty(); take_until(rest, '@')) {
        if (is_within(rest.substr(0, rest.find_first_of(" \n>])\"")), site)) return true;
    }
    const std::string_view subject = message.subject;
    constexpr std::size_t max_prefix_bytes = 6;  // "Fwd:", "WG:", "转发:"
    return subject.find(':') <= max_prefix_bytes || !message.header("in-reply-to").empty() ||
           !message.header("list-post").empty() || text.find("\n>") != std::string::npos;
}

class Inspection {
public:
    Inspection(const Message& message, const Author& author, const KnownSenders& known)
        : message_(message), author_(author), known_(known), name_(outline_of(author.name)) {}

    [[nodiscard]] std::optional<Impersonation> of_stranger() const {
        const Number by_name = known_.owner_of(Feature::name, name_);
        const Number by_domain = known_.owner_of(Feature::brand, outline_of(author_.brand()));
        if (message_.links.empty() && std::min(by_name, by_domain) == KnownSenders::nobody)
            return std::nullopt;
        const Resemblance resemblance(message_.text, known_);
        std::optional<Impersonation> found;
        for (const Number site : {resemblance.closest(), by_name, by_domain}) {
            // A site that the known sender links to is theirs, or has their blessing.
            if (site >= known_.size() || known_.has(Feature::own_link, author_.site, site))
                continue;
            std::optional<Impersonation> candidate = as_imitation_of(site, resemblance);
            if (candidate && candidate->is_clear) return candidate;
            if (!found) found = std::move(candidate);
        }
        return found;
    }

    [[nodiscard]] std::optional<Impersonation> of_claimed_sender() const {
        if (message_.links.empty()) return std::nullopt;
        const Resemblance resemblance(message_.text, known_);
        const Number site = resemblance.closest();
        if (site >= known_.size() || known_.name(site) != author_.site ||
            resemblance.to(site) < a_paragraph ||
            destination_of(message_, site, known_) != Destination::elsewhere) {
            return std::nullopt;
        }
        return Impersonation{
            true, true,
            fmt::format("resembles mail from {}, but lacks its signature and leads elsewhere",
                        author_.site)};
    }

private:
    // What a message has of one known sender's.
    struct Borrowings {
        Kinship kinship = Kinship::none;
        bool name = false;   // a display name of theirs
        bool brand = false;  // its display name holds their domain's name
        bool looks = false;  // enough wording or images, given the rest
        bool most_text = false;

        [[nodiscard]] bool domain() const {
            return kinship == Kinship::disguised || (name && kinship >= Kinship::extended);
        }
    };

    [[nodiscard]] Borrowings borrowings_from(Number site, const Resemblance& resemblance) const {
        const std::string_view known = known_.name(site);
        const std::string_view brand = known.substr(0, known.find('.'));
        const int shared = resemblance.to(site);
        Borrowings borrowed{
            .kinship = kinship_of(author_, brand),
            .name = known_.has(Feature::own_name, name_, site),
            .brand = names_brand(author_.name, brand),
            .most_text = shared >= a_paragraph && 3 * shared >= 2 * resemblance.fingerprints};
        if (borrowed.name) {
            borrowed.looks = shared >= a_line || shows_image_of(site);
        } else if (shared >= a_paragraph && !passes_on(message_, known)) {
            borrowed.looks = borrowed.kinship != Kinship::none ||
                             (borrowed.most_text && (borrowed.brand || speaks_as(brand)));
        }
        return borrowed;
    }

    [[nodiscard]] std::optional<Impersonation> as_imitation_of(
        Number site, const Resemblance& resemblance) const {
        const Borrowings borrowed = borrowings_from(site, resemblance);
        if (!borrowed.looks && !borrowed.domain() && !(borrowed.name && borrowed.brand))
            return std::nullopt;
        const Destination destination = destination_of(message_, site, known_);
        if (destination == Destination::home) return std::nullopt;

        const bool leads_elsewhere = destination == Destination::elsewhere;
        const bool is_deceptive = borrowed.domain() && borrowed.kinship >= Kinship::misspelt;
        const bool is_clear =
            is_deceptive || (leads_elsewhere && (borrowed.looks || borrowed.domain()) &&
                             !may_be_theirs(site, borrowed));
        if (!is_clear && !borrowed.looks && !leads_elsewhere) return std::nullopt;
        const std::string_view what = borrowed.looks      ? "resembles mail from"
                                      : borrowed.domain() ? "imitates the domain"
                                                          : "bears the name of";
        return Impersonation{
            is_clear, false,
            fmt::format("{} {}, but is from {}", what, known_.name(site), author_.site)};
    }

    // Their site in another country, or a service that writes for them and passes replies on.
    [[nodiscard]] bool may_be_theirs(Number site, const Borrowings& borrowed) const {
        if (borrowed.kinship == Kinship::other_ending) return true;
        const Address reply_to = parse_address(message_.header("reply-to"));
        return !borrowed.most_text && site_of(reply_to.domain()) == known_.name(site);
    }

    [[nodiscard]] bool shows_image_of(Number site) const {
        return std::ranges::any_of(image_addresses_of(message_), [&](const std::string& image) {
            return known_.has(Feature::own_image, image, site);
        });
    }

    // Two shops may have one template, but each speaks in its own name.
    [[nodiscard]] bool speaks_as(std::string_view brand) const {
        const std::string outline = outline_of(brand);
        const std::string text = outline_of(message_.text.substr(0, 2 * fingerprinted_bytes));
        return outline.size() >= min_imitated_letters && text.find(outline) != std::string::npos &&
               !names_brand(author_.name, author_.brand());
    }

    const Message& message_;
    const Author& author_;
    const KnownSenders& known_;
    const std::string name_;
};

}  // namespace

std::optional<Impersonation> find_impersonation(const Message& message, const Author& author,
                                                const History& history) {
    const KnownSenders& known = *history.trained;
    if (known.size() == 0 || author.site.empty()) return std::nullopt;
    const Record record =
        history.record_of(is_shared_domain(author.site) ? author.address : author.site);
    if (!record.is_familiar()) return Inspection(message, author, known).of_stranger();
    if (record.always_signs()) return Inspection(message, author, known).of_claimed_sender();
    return std::nullopt;
}

}  // namespace nearword
