// text/plain, and the shaping of all text that is kept. Input and output are valid UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/text/link.hpp"

namespace nearword {

inline constexpr std::size_t max_link_bytes = 2048;

enum class LineFormat { fixed, flowed, flowed_deleting_space };  // RFC 3676

// With LF line ends, flowed lines joined, no blanks at line ends and no run of empty lines.
void append_plain_text(std::string& text, std::string_view source, LineFormat format);

// Adds the web addresses written out in `text` until there are `max_links`.
void find_bare_links(std::string_view text, std::vector<Link>& links, std::size_t max_links);

// Trims `text` and makes it fit: first blank filler goes, then the middle. Returns whether anything
// but filler was lost.
bool fit_text(std::string& text, std::size_t max_bytes);

}  // namespace nearword
