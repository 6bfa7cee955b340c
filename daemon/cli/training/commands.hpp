// The commands that change what a state has learned.
#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_train_command(Command& program);
void add_learn_command(Command& program);
void add_forget_command(Command& program);
void add_model_command(Command& program);
void add_backup_commands(Command& program);
void add_move_command(Command& program);

}  // namespace nearword
