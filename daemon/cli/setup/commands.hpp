#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_setup_command(Command& program);
void add_doctor_command(Command& program);

void add_postfix_config_option(Command& command, std::string& directory);

}  // namespace nearword
