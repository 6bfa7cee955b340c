// For which readers a rule holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace nearword::css {

// Of two conditions that must both hold, the lesser counts.
enum class Reach : std::uint8_t {
    never,
    elsewhere,  // not in our window, but on a phone, in a dark theme or at another width
    perhaps,    // we cannot tell, or it holds in our window but not in all of its kind
    always,
};

// Of a media query list, such as "screen and (max-width: 600px), print".
Reach reach_of_media(std::string_view queries);

}  // namespace nearword::css
