// Sites where anybody can get a mailbox, so that the site says nothing of who is writing.
#pragma once

#include <string_view>

namespace nearword {

// `site` is as site_of() gives it. Only the large providers are known.
bool is_shared_domain(std::string_view site);

}  // namespace nearword
