// Who registered a host name, by the Public Suffix List.
#pragma once

#include <string_view>

namespace nearword {

// "example.co.uk" of "www.example.co.uk", and "shop.pages.dev" of "www.shop.pages.dev". A host
// that is itself a public suffix is its own site. The host must be in lower case.
std::string_view site_of(std::string_view host);

}  // namespace nearword
