// `setup postfix`.
#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/setup/commands.hpp"
#include "daemon/cli/setup/milter_list.hpp"
#include "daemon/cli/setup/postfix.hpp"
#include "daemon/config/salvage.hpp"

namespace nearword {
namespace {

struct SetupArguments {
    bool apply = false;
    bool undo = false;
    std::string postfix_config;
};

void print_side_effects(const Postfix& postfix) {
    if (postfix.written("non_smtpd_milters").find("smtpd_milters") != std::string::npos) {
        fmt::print(
            "Note: non_smtpd_milters refers to smtpd_milters, so mail from local programs is "
            "judged too.\n");
    }
    for (const std::string& service : postfix.services_overriding("smtpd_milters")) {
        fmt::print("Note: {} has its own smtpd_milters in master.cf, which is left as it is.\n",
                   service);
    }
}

// Undoing must work even if the config names a socket that Postfix could never have reached.
std::string address_to_undo(const Config& config, const Postfix& postfix) {
    try {
        return milter_address(config, postfix);
    } catch (const Failure&) {
        return config.server.listen;
    }
}

void set_up_postfix(Invocation& invocation, const SetupArguments& arguments) {
    if (arguments.apply && arguments.undo)
        throw Failure(Exit::usage, "give --apply or --undo, not both");
    std::vector<Mistake> mistakes;
    if (arguments.undo) mistakes = invocation.tolerate_config_mistakes({});
    const Postfix postfix(arguments.postfix_config);
    const std::string before = postfix.written("smtpd_milters");
    const std::string address = arguments.undo ? address_to_undo(invocation.config(), postfix)
                                               : milter_address(invocation.config(), postfix);
    if (!find_our_entry(before, address) &&
        find_our_entry(postfix.value("smtpd_milters"), address)) {
        throw Failure(
            Exit::config,
            fmt::format("smtpd_milters = {} names nearword through a variable; change that by hand",
                        before));
    }
    const std::string after =
        arguments.undo ? without_our_entry(before, address) : with_our_entry_last(before, address);
    if (after == before) {
        // Our entry may be there under the address that could not be read.
        if (is_in_doubt("server.listen", mistakes)) throw_mistakes(mistakes);
        fmt::print("Postfix {} nearword; there is nothing to change.\n",
                   arguments.undo ? "does not use" : "already uses");
        return;
    }

    fmt::print("In main.cf:\n");
    if (!before.empty()) fmt::print("- smtpd_milters = {}\n", before);
    if (!after.empty()) fmt::print("+ smtpd_milters = {}\n", after);
    if (!arguments.undo) print_side_effects(postfix);
    if (!arguments.apply && !arguments.undo) {
        fmt::print("Nothing was changed. To make this change: {} --apply\n",
                   postfix.setup_command());
        return;
    }
    postfix.set("smtpd_milters", after);
    fmt::print("{}\n", postfix.reload()
                           ? "Changed, and Postfix has reloaded."
                           : "Changed. It takes effect when Postfix starts or reloads.");
}

}  // namespace

void add_setup_command(Command& program) {
    Command postfix = program.subcommand("setup", "Connect a mail server")
                          .subcommand("postfix", "Show the change that Postfix needs");
    SetupArguments& arguments = postfix.runs(set_up_postfix);
    postfix.flag("--apply", arguments.apply, "Make the change and reload Postfix");
    postfix.flag("--undo", arguments.undo, "Take nearword out of Postfix and reload it");
    add_postfix_config_option(postfix, arguments.postfix_config);
}

}  // namespace nearword
