// How the sender's name, domain, text and links agree. Phishing says what good mail says, but is
// not from whom it says. These facts need no network, no language and no list of brands, so unlike
// words they mean the same at every site.
//
// No header that is free to type counts for a message here, not even a DKIM-Signature.
#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "classifier/mail/message.hpp"
#include "classifier/words/tokens.hpp"

namespace nearword {

enum class IdentityFact {
    name_in_domain,
    name_in_address,
    name_unrelated,
    decorated_name,
    domain_in_text,
    link_to_sender,
    links_elsewhere,
    link_to_hosting,
    link_to_cheap_ending,
    no_address,
    free_mailbox,
    hosted_sender,
    random_domain,
    digits_in_domain,
    deep_subdomain,
    cheap_ending,
    restricted_ending,
    reply_elsewhere,
    reply_to_free_mailbox,
    signed_by_others,
    malformed_date,
};

struct IdentityPrior {
    std::string_view text;  // in the evidence
    float log_odds;         // from rates in real mail; a site's own mail scales them all
};

inline constexpr auto identity_priors = std::to_array<IdentityPrior>({
    {"the sender's name matches their domain", -1.7},
    {"the sender's name matches their address", -0.6},
    {"the sender's name matches nothing in their address", 0.3},
    {"the sender's name is decorated", 1.0},
    {"the text names the sender's domain", -1.4},
    {"a link leads to the sender's site", -0.7},
    {"every link leads to another site", 0.5},
    {"a link leads to hosting that anybody can use", 1.0},
    {"a link's domain has a cheap ending", 1.2},
    {"the sender has no valid address", 0.5},
    {"the sender has a free mailbox", 0.2},
    {"the sender's domain is hosting that anybody can use", 1.5},
    {"the sender's domain looks random", 1.7},
    {"the sender's domain has digits", 0.4},
    {"the sender's domain has many levels", 0.8},
    {"the sender's domain has a cheap ending", 1.5},
    {"the sender's domain is a government's or a school's", -1.0},
    {"replies go to another site", 0.3},
    {"replies go to another, free mailbox", 2.0},
    {"only other sites signed it", 0.2},
    {"its date is malformed", 1.5},
});

using Identity = std::bitset<identity_priors.size()>;

double log_odds_of(const Identity& identity);

// `text` is the subject and the visible text.
Identity identity_facts(const Message& message, const Tokens& text);

}  // namespace nearword
