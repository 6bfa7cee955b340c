// The address that a redirector carries within its own. Nothing is fetched.
#pragma once

#include <string>
#include <string_view>

namespace nearword {

// "http://b.example/" of "https://a.example/url?q=http%3A%2F%2Fb.example%2F"; empty if there is
// none. It may be written plainly, percent-encoded once or twice, in base64, in Proofpoint's
// spelling, or as the path of an AMP cache.
std::string inner_target(std::string_view url);

}  // namespace nearword
