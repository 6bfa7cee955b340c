#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_check_command(Command& program);
void add_words_command(Command& program);
void add_eval_command(Command& program);
void add_status_command(Command& program);

}  // namespace nearword
