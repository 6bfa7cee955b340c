// Who reads the mail for an address, and under which names that person may have labelled mail.
// docs/corrections.md has the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/config/config.hpp"

namespace nearword {

// The recipient itself, or whom its alias leads to.
Strings readers_of(const Config& config, std::string_view recipient);

// The logins that mean this reader: its name, and its local part if that can be a login.
Strings logins_of(const Config& config, const std::string& reader);

// The same for all of one person's addresses and aliases, so that they agree only once. Two people
// with one local part count once as well, which errs on the safe side.
std::string voter_of(const Config& config, std::string_view submitter);

}  // namespace nearword
