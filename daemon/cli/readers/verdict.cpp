// `verdict`, for a delivery agent. It asks the daemon, since the mail user cannot enter the state.
#include <fmt/core.h>
#include <unistd.h>

#include "daemon/cli/invocation.hpp"
#include "daemon/cli/readers/commands.hpp"
#include "daemon/config/salvage.hpp"
#include "daemon/labels/protocol.hpp"

namespace nearword {
namespace {

struct VerdictArguments {
    std::string reader;
};

void print_own_verdict(Invocation& invocation, const VerdictArguments& arguments) {
    const std::string raw = read_all(STDIN_FILENO, "standard input");
    invocation.salvage_config();
    fmt::print("{}\n", ask_own_verdict(label_socket_of(invocation.config()),
                                       submitter_named(arguments.reader), raw));
}

}  // namespace

void add_verdict_command(Command& program) {
    Command command = program.subcommand(
        "verdict", "At delivery: print one reader's own verdict (spam, ham or unchanged)");
    auto& arguments = command.runs(print_own_verdict);
    command.option("READER", arguments.reader, "The mailbox; the message is on standard input")
        .required();
}

}  // namespace nearword
