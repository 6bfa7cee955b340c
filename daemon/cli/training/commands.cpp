#include "daemon/cli/commands.hpp"

namespace nearword {

void add_training_commands(Command& /*program*/) {}

}  // namespace nearword
