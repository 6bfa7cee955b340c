// Recognises a message that version 0.1 stored, when it is read again.
//
// An identity follows the text that was extracted, and that version extracted another from some
// messages. Such twins have the same Message-ID, Date and author, and mostly the same words.
#pragma once

#include <string>

#include "classifier/mail/message.hpp"

namespace nearword {

struct TwinKeys {
    std::string own;
    std::string of_twin;  // the `own` of the other version's reading
};

TwinKeys twin_keys_of(const Message& message);

// For messages whose keys fit. A sender who repeats the headers around other words makes no twin.
bool are_twins(const Message& one, const Message& other);

}  // namespace nearword
