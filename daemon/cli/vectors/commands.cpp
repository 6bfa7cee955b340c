#include "daemon/cli/commands.hpp"

namespace nearword {

void add_vectors_commands(Command& /*program*/) {}

}  // namespace nearword
