// HTML to visible text, hidden text and links, in linear time.
#pragma once

#include <cstddef>
#include <string_view>

#include "classifier/mail/message.hpp"

namespace nearword {

// Adds to the message's texts and traits, and to its links until there are `max_links`. The title
// and the descriptions of pictures are alternative text. `source` is valid UTF-8.
void read_html(std::string_view source, std::size_t max_links, Message& message);

// The charset that a meta tag near the start declares, or nothing.
std::string_view charset_in_meta_tag(std::string_view source);

}  // namespace nearword
