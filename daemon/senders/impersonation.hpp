// Mail that passes itself off as a known organisation's, but comes from elsewhere and leads
// elsewhere. It needs no network. docs/senders.md outlines the rules.
#pragma once

#include <optional>
#include <string>

#include "daemon/senders/history.hpp"

namespace nearword {

struct Impersonation {
    // If not, an honest sender could look the same, and it is only a ground for suspicion.
    bool is_clear = false;
    // It claims the known sender's own domain, so a valid signature would clear it.
    bool is_spoofed = false;
    std::string description;  // "resembles mail from bank.example, but is from bank-team.example"
};

std::optional<Impersonation> find_impersonation(const Message& message, const Author& author,
                                                const History& history);

// Whether it links to a site that is new for an organisation which normally signs. Were it forged
// and kept as ham, that site would pass for theirs.
bool brings_new_link(const Message& message, const Author& author, const History& history);

}  // namespace nearword
