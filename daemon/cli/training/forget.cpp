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
#include "daemon/review/written.hpp"
#include "daemon/training/erasure.hpp"

namespace nearword {
namespace {

struct ForgetArguments {
    NamedMessages messages;
    std::optional<std::string> submitter;
    std::optional<std::string> address;
    std::vector<std::string> words;
    bool force = false;
};

void forget_named(Invocation& invocation, const NamedMessages& named) {
    std::size_t forgotten = 0;
    std::size_t all = 0;
    const Skipped skipped = named.read(invocation, std::nullopt, [&](auto messages) {
        std::vector<std::string> identities(messages.size());
        std::ranges::transform(messages, identities.begin(), identity_of);
        forgotten += forget_messages(invocation.state(), invocation.config().training, identities);
        all += messages.size();
    });
    const std::string unlabelled =
        forgotten < all ? fmt::format(" ({} had no label)", all - forgotten) : "";
    fmt::print("Forgot {}{}. The next `nearword train` leaves {} out.{}\n", counted(all, "message"),
               unlabelled, all == 1 ? "it" : "them", summary_of(skipped));
}

void forget_words(Invocation& invocation, const std::vector<std::string>& written) {
    SampleStore store(invocation.state());
    Transaction transaction(store.database());
    for (const std::string& text : written) {
        bool known = false;
        for (const std::string& word : words_of(text)) known |= store.forget_known_word(word);
        if (!known) throw Failure(Exit::no_input, text + ": not given with `train --words`");
    }
    transaction.commit();
    fmt::print("The next `nearword train` leaves them out of the known words.\n");
}

void forget_submitter(Invocation& invocation, const std::string& submitter) {
    if (submitter.empty()) throw Failure(Exit::usage, "--submitter needs a name");
    const Erasure erasure =
        withdraw_labels_of(invocation.state(), invocation.config().training, submitter);
    fmt::print("Withdrew the labels of {}.\n", counted(erasure.samples, "message"));
    print_retraining(invocation.state(), erasure.retraining);
}

void forget_address(Invocation& invocation, const std::string& written, bool force) {
    const Address address = parse_address(written);
    if (address.domain().empty() || address.address.starts_with('@')) {
        throw Failure(Exit::usage, "--address needs a whole mail address, not \"" + written + '"');
    }
    const Erasure erasure =
        erase_address(invocation.state(), invocation.config().training, address.address, force);
    fmt::print("Erased {}, {} and all earlier models.\n", counted(erasure.samples, "sample"),
               counted(erasure.decisions, "decision"));
    print_retraining(invocation.state(), erasure.retraining);
}

void forget(Invocation& invocation, const ForgetArguments& arguments) {
    const auto& [messages, submitter, address, words, force] = arguments;
    const std::initializer_list<bool> given{!messages.paths.empty() || !messages.ids.empty(),
                                            submitter.has_value(), address.has_value(),
                                            !words.empty()};
    if (std::ranges::count(given, true) > 1) {
        throw Failure(Exit::usage, "give only one of: messages, --submitter, --address, --word");
    }
    if (force && !address) throw Failure(Exit::usage, "--force goes only with --address");
    if (submitter) return forget_submitter(invocation, *submitter);
    if (address) return forget_address(invocation, *address, force);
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
    command.flag("--force", arguments.force,
                 "With --address: replace the models even if no mail matches");
}

}  // namespace nearword
