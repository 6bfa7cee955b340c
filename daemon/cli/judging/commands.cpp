#include "daemon/cli/commands.hpp"

namespace nearword {

void add_judging_commands(Command& /*program*/) {}

}  // namespace nearword
