#include "daemon/cli/service/commands.hpp"

#include "daemon/cli/commands.hpp"

namespace nearword {

void add_service_commands(Command& program) {
    add_serve_command(program);
    add_config_command(program);
}

}  // namespace nearword
