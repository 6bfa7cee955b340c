// The terms of a message other than its text.
#pragma once

#include "classifier/model/reading.hpp"

namespace nearword {

void add_structure_facts(Reading& reading, const Message& message);
void add_header_facts(Reading& reading, const Message& message);
void add_link_facts(Reading& reading, const Message& message, const Lexicon& lexicon);

// The part of a host that somebody registered: "example.co.uk" of "www.example.co.uk".
std::string_view site_of(std::string_view host);

}  // namespace nearword
