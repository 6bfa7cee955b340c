// The terms of a message other than its text.
#pragma once

#include "classifier/features/features.hpp"
#include "classifier/mail/address.hpp"

namespace nearword {

void add_structure_facts(Features& features, const Message& message);
void add_header_facts(Features& features, const Message& message, const Address& from);
void add_link_facts(Features& features, const Message& message, const Address& from,
                    const Lexicon& lexicon);

}  // namespace nearword
