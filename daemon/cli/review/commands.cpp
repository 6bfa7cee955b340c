#include "daemon/cli/commands.hpp"

namespace nearword {

void add_review_commands(Command& /*program*/) {}

}  // namespace nearword
