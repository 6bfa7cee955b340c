// Adds what was found in one part to the message.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "classifier/html/reader.hpp"
#include "classifier/mail/message.hpp"

namespace nearword {

void start_paragraph(std::string& text);
void append_paragraph(std::string& text, std::string&& more);

// Moves links over until there are `max_links`.
void append_links(std::vector<Link>& links, std::vector<Link>& more, std::size_t max_links);

// Between them, these two move everything out of the page. A message's identity depends only on
// what the first one adds.
void add_page(html::Page& page, Message& message);
void add_extras_of_page(html::Page& page, Message& message);

}  // namespace nearword
