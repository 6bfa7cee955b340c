#include "daemon/cli/readers/commands.hpp"

#include "daemon/cli/commands.hpp"

namespace nearword {

void add_readers_commands(Command& program) {
    add_reader_command(program);
    add_verdict_command(program);
}

}  // namespace nearword
