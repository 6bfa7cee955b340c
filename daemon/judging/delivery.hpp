// One message on its way to its recipients: what the pipeline is asked about.
#pragma once

#include <string_view>

#include "classifier/mail/envelope.hpp"
#include "classifier/mail/message.hpp"
#include "daemon/judging/decision.hpp"

namespace nearword {

struct Delivery {
    // The pipeline parses `raw` into `message`. Stored mail has only the message.
    std::string_view raw;
    Message message;
    Envelope envelope;

    // What the caller is able to do with the message.
    Action harshest = Action::reject;
    bool subject_is_fixed = false;
};

}  // namespace nearword
