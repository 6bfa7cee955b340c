#include <algorithm>

#include <fmt/core.h>

#include "classifier/mail/address.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/words/words.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/skipped.hpp"
#include "daemon/cli/training/commands.hpp"
#include "daemon/cli/training/named_messages.hpp"
#include "daemon/cli/training/report.hpp"
#include "daemon/config/config.hpp"
#include "daemon/labels/erasure.hpp"
#include "daemon/labels/protocol.hpp"
#include "daemon/log.hpp"
#include "daemon/review/numbers.hpp"
#include "daemon/site/forwarding.hpp"
#include "daemon/training/unlearning.hpp"

namespace nearword {
namespace {

struct ForgetArguments {
    NamedMessages messages;
    std::optional<std::string> submitter;
    std::optional<std::string> address;
    std::vector<std::string> words;
    UnlearningOptions options;
};

TrainingSession session_of(Invocation& invocation) {
    return {invocation.store(), invocation.config()};
}

void forget_named(Invocation& invocation, const NamedMessages& named) {
    std::vector<std::string> identities;
    const Skipped skipped = named.read(invocation, std::nullopt, [&](auto messages) {
        SampleStore samples = invocation.store().samples();
        samples.transaction([&] {
            for (const Message& message : messages) {
                const std::optional<SampleRef> known = samples.find(NewSample::of(message, 0));
                identities.push_back(known ? samples.identity(known->id) : identity_of(message));
            }
        });
    });
    const std::size_t all = identities.size();
    const std::size_t forgotten = forget_messages(session_of(invocation), identities);
    const std::string unlabelled =
        forgotten < all ? fmt::format(" ({} had no label)", all - forgotten) : "";
    fmt::print("Forgot {}{}. The next `nearword train` leaves {} out.{}\n", counted(all, "message"),
               unlabelled, all == 1 ? "it" : "them", summary_of(skipped));
}

void forget_words(Invocation& invocation, const std::vector<std::string>& written) {
    session_of(invocation).commit({.edit_samples = [&](SampleStore& samples) {
        for (const std::string& text : written) {
            bool known = false;
            for (const std::string& word : words_of(text)) known |= samples.forget_known_word(word);
            if (!known) throw Failure(Exit::no_input, text + ": not given with `train --words`");
        }
    }});
    fmt::print("The next `nearword train` leaves them out of the known words.\n");
}

void print_dry_run(const Unlearning& found) {
    fmt::print(
        "This would unlearn {} ham and {} spam, and erase {}{}.\nThis was a dry run: nothing was "
        "changed.\n",
        found.ham, found.spam, counted(found.decisions, "decision"),
        found.needs_force ? "; so large a share needs --force" : "");
}

void forget_submitter(Invocation& invocation, const std::string& submitter,
                      const UnlearningOptions& options) {
    if (submitter.empty()) throw Failure(Exit::usage, "--submitter needs a name");
    const Unlearning done = withdraw_submitter(session_of(invocation), submitter, options);
    if (options.dry_run) return print_dry_run(done);
    fmt::print("Withdrew the labels of {}.\n", counted(done.ham + done.spam, "message"));
    print_refit(invocation.store(), done.refitted);
}

void forget_address(Invocation& invocation, const std::string& written,
                    const UnlearningOptions& options) {
    const Address address = parse_address(written);
    if (address.domain().empty() || address.address.starts_with('@')) {
        throw Failure(Exit::usage, "--address needs a whole mail address, not \"" + written + '"');
    }
    if (invocation.store().has_unused_sqlite())
        log_warning("this does not reach the unused SQLite store here; see `nearword doctor`");
    if (!options.dry_run) empty_spools(invocation.store(), invocation.config());
    const Unlearning done = erase_person(session_of(invocation), address.address, options);
    if (options.dry_run) return print_dry_run(done);
    erase_spooled_labels(invocation.store(), invocation.config());
    fmt::print("Erased {}, {} and all earlier models.\n", counted(done.ham + done.spam, "sample"),
               counted(done.decisions, "decision"));
    print_refit(invocation.store(), done.refitted);
}

void forget(Invocation& invocation, const ForgetArguments& arguments) {
    const auto& [messages, submitter, address, words, options] = arguments;
    const std::initializer_list<bool> given{!messages.paths.empty() || !messages.ids.empty(),
                                            submitter.has_value(), address.has_value(),
                                            !words.empty()};
    if (std::ranges::count(given, true) > 1) {
        throw Failure(Exit::usage, "give only one of: messages, --submitter, --address, --word");
    }
    if (submitter) return forget_submitter(invocation, *submitter, options);
    if (address) return forget_address(invocation, *address, options);
    if (options.force || options.dry_run) {
        throw Failure(Exit::usage, "--force and --dry-run go only with --address or --submitter");
    }
    if (!words.empty()) return forget_words(invocation, words);
    forget_named(invocation, messages);
}

}  // namespace

void add_forget_command(Command& program) {
    Command command = program.subcommand("forget", "Unlearn messages, or erase a person's mail");
    ForgetArguments& arguments = command.runs(forget);
    arguments.messages.add_options(command);
    command.option("--submitter", arguments.submitter, "Undo all labels of this user, and refit")
        .shown_as("NAME");
    command.option("--address", arguments.address, "Erase its mail from samples, log and models")
        .shown_as("ADDRESS");
    command.option("--word", arguments.words, "Drop a word given with train --words")
        .shown_as("WORD");
    command.flag("--dry-run", arguments.options.dry_run,
                 "Say how much would go, and change nothing");
    command.flag("--force", arguments.options.force,
                 "Even if a large share of the samples goes, or if no mail matches --address");
}

}  // namespace nearword
