// What a domain's name shows by itself. All arguments are in lower case.
#pragma once

#include <string_view>

namespace nearword {

// "example" of the site "example.co.uk".
constexpr std::string_view first_label(std::string_view site) {
    return site.substr(0, site.find('.'));
}

// Endings that are sold for next to nothing, and so are mostly bought to be thrown away.
bool has_cheap_ending(std::string_view site);

// Endings that only governments and schools can register.
bool has_restricted_ending(std::string_view site);

// Whether a firm hands out such sites to anybody, as with "shop.pages.dev".
bool is_hosted(std::string_view site);

// Whether one of its labels could not be pronounced in any language, and is no short acronym.
bool looks_random(std::string_view domain);

}  // namespace nearword
