// The terms of a message other than its text.
#pragma once

#include "classifier/features/reading.hpp"

namespace nearword {

void add_structure_facts(Reading& reading, const Message& message);
void add_header_facts(Reading& reading, const Message& message);
void add_link_facts(Reading& reading, const Message& message, const Lexicon& lexicon);

}  // namespace nearword
