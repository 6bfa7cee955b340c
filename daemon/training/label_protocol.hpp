// The socket through which other accounts submit labels. It reveals nothing of what is stored.
//
// The client sends "NEARWORD/1 spam|ham [SUBMITTER]" LF, then the raw message, and shuts down its
// sending side. The answer is one line: a sysexits.h code, a space and a reason.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <sys/types.h>

#include "daemon/training/labelling.hpp"

namespace nearword {

// The listener stops reading here and answers on what it has.
inline constexpr std::size_t max_label_request_bytes = std::size_t{64} << 20U;

// `peer` comes from SO_PEERCRED. It blocks as submit_label() does, logs, and never throws.
std::string answer_label_request(const StateDirectory& state, const TrainingSettings& settings,
                                 uid_t peer, std::string_view request);

// The client's side. Throws Failure unless the daemon has stored the label.
void send_label(const Path& socket, Label label, const Submitter& submitter,
                std::string_view raw_message);

}  // namespace nearword
