#include "daemon/cli/review/commands.hpp"

#include "daemon/cli/commands.hpp"

namespace nearword {

void add_review_commands(Command& program) {
    add_log_command(program);
    add_stats_command(program);
    add_senders_command(program);
    add_tune_command(program);
    add_token_command(program);
}

}  // namespace nearword
