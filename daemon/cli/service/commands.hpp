#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_serve_command(Command& program);
void add_config_command(Command& program);

}  // namespace nearword
