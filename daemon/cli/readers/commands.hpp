#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_reader_command(Command& program);
void add_verdict_command(Command& program);

}  // namespace nearword
