// The commands that look back at decisions.
#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_log_command(Command& program);
void add_senders_command(Command& program);
void add_stats_command(Command& program);
void add_tune_command(Command& program);
void add_token_command(Command& program);

}  // namespace nearword
