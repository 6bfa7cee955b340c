// The socket through which other accounts submit labels. It reveals nothing of what is stored.
//
// The client sends "NEARWORD/1 spam|ham [SUBMITTER]" LF, then the raw message, and shuts down its
// sending side. The answer is one line: a sysexits.h code, a space and a reason.
#pragma once

#include <string_view>

#include "daemon/training/labelling.hpp"

namespace nearword {

inline constexpr std::string_view label_protocol = "NEARWORD/1";
inline constexpr std::string_view default_label_socket = "/run/nearword/labels.sock";

// Throws Failure unless the name is one short word.
Submitter submitter_named(std::string_view name);

// The client's side. Throws Failure unless the daemon has stored the label.
void send_label(const Path& socket, Label label, const Submitter& submitter,
                std::string_view raw_message);

}  // namespace nearword
