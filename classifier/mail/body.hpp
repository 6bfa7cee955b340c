// Decodes the parts of a message into its texts, links, attachments and traits.
#pragma once

#include <string_view>

#include "classifier/mail/message.hpp"
#include "classifier/mail/mime.hpp"

namespace nearword {

// The message has its headers. `charset` is that of unlabelled file names.
void read_body(Structure structure, std::string_view charset, const ReadLimits& limits,
               Message& message);

// After adding to a message: cuts it to its limits, and sorts its traits.
void finish_reading(const ReadLimits& limits, Message& message);

}  // namespace nearword
