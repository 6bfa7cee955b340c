#include "daemon/cli/training/commands.hpp"

#include "daemon/cli/commands.hpp"

namespace nearword {

void add_training_commands(Command& program) {
    add_train_command(program);
    add_learn_command(program);
    add_forget_command(program);
    add_model_command(program);
    add_backup_commands(program);
    add_move_command(program);
}

}  // namespace nearword
