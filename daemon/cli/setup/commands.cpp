#include "daemon/cli/setup/commands.hpp"

#include "daemon/cli/commands.hpp"

namespace nearword {

void add_postfix_config_option(Command& command, std::string& directory) {
    command.option("--postfix-config", directory, "Another Postfix instance's config directory")
        .shown_as("DIR");
}

void add_setup_commands(Command& program) {
    add_setup_command(program);
    add_doctor_command(program);
}

}  // namespace nearword
