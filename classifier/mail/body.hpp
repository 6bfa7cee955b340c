// Decodes the parts of a message into its texts, links, attachments and traits.
#pragma once

#include "classifier/mail/message.hpp"
#include "classifier/mail/mime.hpp"

namespace nearword {

void read_body(Structure structure, const ReadLimits& limits, Message& message);

}  // namespace nearword
