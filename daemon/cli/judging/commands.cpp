#include "daemon/cli/commands.hpp"

#include "daemon/cli/judging/judging.hpp"

namespace nearword {

void add_judging_commands(Command& program) {
    add_check_command(program);
    add_words_command(program);
    add_eval_command(program);
    add_status_command(program);
}

}  // namespace nearword
