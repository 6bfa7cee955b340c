#include "daemon/cli/commands.hpp"

namespace nearword {

void add_setup_commands(Command& /*program*/) {}

}  // namespace nearword
