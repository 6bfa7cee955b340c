// What the site's own verifier found (Authentication-Results, RFC 8601).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

// "auth:spf=pass" and the like, and "auth:aligned" if DMARC, DKIM or SPF passed for exactly
// `author_domain`. Nothing unless `authserv_id` wrote the unfolded `value`.
std::vector<std::string> authentication_traits(std::string_view value, std::string_view authserv_id,
                                               std::string_view author_domain);

}  // namespace nearword
