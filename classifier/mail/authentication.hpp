// What the site's own verifier found (Authentication-Results, RFC 8601).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

inline constexpr std::string_view results_header = "authentication-results";
inline constexpr std::size_t max_results_headers = 16;  // later ones are not read

// "auth:spf=pass" and the like, and "auth:aligned" if DMARC, DKIM or SPF passed for exactly
// `author_domain`. Nothing unless the header's `value` bears `authserv_id`.
std::vector<std::string> authentication_traits(std::string_view value, std::string_view authserv_id,
                                               std::string_view author_domain);

// Anybody can write our verifier's name, and while it is down nothing removes the forgery. These
// are the two things that a sender cannot imitate.
struct ResultsWarrant {
    // In "mx.example.org/QUEUE_ID", which OpenDKIM and OpenDMARC write with AuthservIDWithJobID.
    std::string queue_id;
    // A place above our own Received header. A milter is not shown that header.
    bool has_own_received = true;
};

// Whether a header that our verifier must have written says that `author_domain` passed.
bool verifier_vouches(std::string_view raw, std::string_view authserv_id,
                      std::string_view author_domain, const ResultsWarrant& warrant);

}  // namespace nearword
