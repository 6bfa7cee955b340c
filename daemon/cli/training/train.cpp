#include <ctime>
#include <set>

#include <fmt/core.h>
#include <sys/stat.h>

#include "classifier/support/privilege.hpp"
#include "classifier/words/words.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/progress.hpp"
#include "daemon/cli/skipped.hpp"
#include "daemon/cli/training/commands.hpp"
#include "daemon/cli/training/report.hpp"
#include "daemon/config/config.hpp"
#include "daemon/log.hpp"
#include "daemon/review/written.hpp"
#include "daemon/store/sample_limits.hpp"
#include "daemon/store/vector_store.hpp"
#include "daemon/training/dispute.hpp"
#include "daemon/training/intake.hpp"
#include "daemon/training/publication.hpp"
#include "daemon/training/trial.hpp"

namespace nearword {
namespace {

constexpr std::size_t suspects_shown = 5;

struct TrainArguments {
    std::vector<std::string> ham;
    std::vector<std::string> spam;
    std::vector<std::string> maildirs;
    std::string index;
    std::string words;
    bool no_near_words = false;
    bool dry_run = false;
    bool force = false;

    // As the nightly timer runs it. Having nothing to learn yet is then no error.
    [[nodiscard]] bool routine() const {
        return ham.empty() && spam.empty() && maildirs.empty() && index.empty() && words.empty();
    }
};

std::vector<MailSource> sources_of(const TrainArguments& arguments, const Config& config) {
    std::vector<MailSource> sources =
        labelled_sources(arguments.ham, arguments.spam, arguments.index);
    for (const auto& root : arguments.routine() ? config.training.maildirs : arguments.maildirs) {
        sources.push_back({.path = root, .kind = MailSource::Kind::maildirs});
    }
    return sources;
}

// Reading can take minutes, and the last path should not fail after that.
void require_paths(const std::vector<MailSource>& sources) {
    const InputAccess access;
    for (const MailSource& source : sources) {
        struct stat status {};
        if (source.path != "-" && stat(source.path.c_str(), &status) != 0) {
            throw system_failure(Exit::no_input, source.path);
        }
    }
}

std::vector<LabelledWord> known_words_in(const std::string& list) {
    if (list.empty()) return {};
    std::map<std::string, Label> labels;
    for (const auto& [written, label] : read_word_list(list)) {
        const std::vector<std::string> words = words_of(written);
        if (words.empty()) {
            throw Failure(Exit::bad_data, fmt::format(R"({}: "{}" is not a word)", list, written));
        }
        for (const std::string& word : words) {
            if (labels.emplace(word, label).first->second == label) continue;
            throw Failure(Exit::bad_data,
                          fmt::format(R"({}: "{}" is listed as both spam and ham)", list, word));
        }
    }
    std::vector<LabelledWord> words;
    words.reserve(labels.size());
    for (const auto& [word, label] : labels) words.push_back({word, label});
    return words;
}

// One stray file among many is only worth a warning; a whole class without mail is a mistake.
void require_mail(const std::vector<MailSource>& sources, const Intake& intake, bool routine) {
    std::set<std::optional<Label>> supplied;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (intake.found[index] > 0) supplied.insert(sources[index].label);
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (intake.found[index] > 0) continue;
        const MailSource& source = sources[index];
        const std::string complaint = source.path + ": no messages found (empty, or not mail)";
        if (!routine && !supplied.contains(source.label)) {
            throw Failure(Exit::no_input,
                          complaint + "; nothing was learned" + summary_of(intake.skipped));
        }
        log_warning(complaint);
    }
}

void refuse_swap(SampleStore& store, const Model* referee, const Intake& intake) {
    if (referee == nullptr) {
        if (const auto hint = hint_of_swap(store, intake.labels)) {
            log_warning("are --ham and --spam swapped? " + *hint);
        }
    } else if (const auto evidence = evidence_of_swap(store, *referee, intake.labels)) {
        throw Failure(Exit::bad_data, "--ham and --spam look swapped: " + *evidence +
                                          "\nnothing was learned; if the labels are right and the "
                                          "model is wrong, add --force");
    }
}

void print_intake(const Intake& intake, StoredLabels stored) {
    std::size_t found = 0;
    for (const std::size_t count : intake.found) found += count;
    stored.outcomes[LabelOutcome::duplicate] += intake.copies;
    fmt::print("Found {}: {}.", counted(found, "message"), summary_of(stored.outcomes));
    if (!stored.learned.empty()) {
        fmt::print("\n  learned {} ham and {} spam", stored.learned[Label::ham],
                   stored.learned[Label::spam]);
    }
    if (intake.read < found) {
        fmt::print("\n  {} already read by an earlier run", found - intake.read);
    }
    if (intake.conflicts > 0) {
        fmt::print("\n  {} given as both ham and spam: ham stands", intake.conflicts);
    }
    fmt::print("{}\n", summary_of(intake.skipped));
    if (intake.uncut_mboxes.count > 0) {
        log_warning(intake.uncut_mboxes.example +
                    " was read as one message but looks like an mbox; if it is, name it *.mbox");
    }
}

// Returns the samples whose label changed.
std::vector<SampleId> take_in(const StateDirectory& state, const Config& config, SampleStore& store,
                              const TrainArguments& arguments) {
    const std::vector<MailSource> sources = sources_of(arguments, config);
    require_paths(sources);
    const std::vector<LabelledWord> words = known_words_in(arguments.words);
    const std::shared_ptr<const Model> referee = sources.empty() ? nullptr : referee_of(state);
    if (arguments.force) clear_evictions(store);
    const Intake intake = [&] {
        ProgressBar bar("Reading");
        return read_into_store(store, sources,
                               {config.training, config.read_options(), referee.get(),
                                [&](double share) { bar.show(share); }});
    }();
    require_mail(sources, intake, arguments.routine());
    if (!arguments.force && !arguments.dry_run) refuse_swap(store, referee.get(), intake);
    StoredLabels stored = store_labels(store, intake.labels, words);
    if (!sources.empty()) print_intake(intake, stored);
    if (!words.empty()) fmt::print("Found {}.\n", counted(words.size(), "known word"));
    if (const auto evicted = enforce_sample_limits(store, config.training, std::time(nullptr))) {
        fmt::print("Dropped {} past the store's age or size limit.\n", counted(evicted, "sample"));
    }
    std::fflush(stdout);
    return std::move(stored.changed);
}

void train(Invocation& invocation, const TrainArguments& arguments) {
    const Config& config = invocation.config();
    const StateDirectory& state = invocation.state();
    if (arguments.dry_run) {
        SampleStore rehearsal(state, SampleStore::Mode::rehearsal);
        take_in(state, config, rehearsal, arguments);
        return fmt::print("This was a dry run: nothing was stored.\n");
    }
    const TrainingLock lock(state);
    SampleStore store(state);
    mark_decisions(state, store, take_in(state, config, store, arguments));
    const Retraining retraining = [&] {
        ProgressBar bar("Learning");
        const VectorStore tables(state.root());
        return retrain(state, lock, store, config.training,
                       {arguments.no_near_words ? nullptr : tables.current_for_training(),
                        arguments.force, [&](double share) { bar.show(share); }});
    }();
    if (retraining.outcome == Retraining::Outcome::refused) {
        print_suspects(state, store, suspects_shown);
        std::fflush(stdout);
        throw Failure(Exit::bad_data,
                      "the new model was not promoted: " + retraining.reason +
                          "\nthe labels are stored and the live model stays; correct or forget "
                          "the wrong ones (see `nearword model suspects`), or add --force");
    }
    if (!retraining.model && !arguments.routine()) throw Failure(Exit::bad_data, retraining.reason);
    print_retraining(state, retraining);
    if (retraining.outcome == Retraining::Outcome::promoted &&
        retraining.model->info().learned_enough()) {
        print_suspects(state, store, suspects_shown);
    }
}

}  // namespace

void add_train_command(Command& program) {
    Command command = program.subcommand("train", "Learn from mailboxes and refit the model");
    TrainArguments& arguments = command.runs(train);
    command.option("--ham", arguments.ham, "Good mail: mbox, Maildir, MH, folder, file or -")
        .shown_as("PATH");
    command.option("--spam", arguments.spam, "Spam, likewise").shown_as("PATH");
    command.option("--maildirs", arguments.maildirs, "Users' Maildirs, labelled by folder")
        .shown_as("ROOT");
    command.option("--index", arguments.index, "Lines \"spam PATH\" and \"ham PATH\"")
        .shown_as("FILE");
    command.option("--words", arguments.words, "Lines \"spam WORD\" and \"ham WORD\"")
        .shown_as("FILE");
    command.flag("--no-near-words", arguments.no_near_words, "Fit the plain word-counting filter");
    command.flag("--dry-run", arguments.dry_run, "Say what would be learned, and store nothing");
    command.flag("--force", arguments.force,
                 "Promote even a model that looks worse, and readmit mail that the limits dropped");
}

}  // namespace nearword
