#include "daemon/cli/commands.hpp"

namespace nearword {

void add_service_commands(Command& /*program*/) {}

}  // namespace nearword
