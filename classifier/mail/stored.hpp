// A Message as the stores keep it.
#pragma once

#include <string>
#include <string_view>

#include "classifier/mail/message.hpp"

namespace nearword {

// 32 hexadecimal digits, the same for every copy of one message. It depends on the sender, the
// recipients, Date, Message-ID and the content, but on no header that a relay might add.
std::string identity_of(const Message& message);

// A version byte, the fields of version 1, and then every later field behind a tag and its length.
// A reader skips the tags that it does not know, so a new field needs no new version. Not
// compressed.
std::string serialise(const Message& message);

// Throws Failure (Exit::bad_data) for damaged bytes or a later version.
Message deserialise(std::string_view bytes);

}  // namespace nearword
