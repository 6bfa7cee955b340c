#include <ctime>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/support/failure.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/setup/checkup.hpp"
#include "daemon/config/config.hpp"
#include "daemon/review/written.hpp"
#include "daemon/store/sample_queries.hpp"
#include "daemon/store/snapshot.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

constexpr std::uintmax_t least_free_megabytes = 100;
constexpr std::int64_t oldest_fresh_label_days = 30;
constexpr std::string_view train_command = "nearword train --ham GOOD_MAIL --spam SPAM";

// Returns whether what is in it can be examined.
bool check_directory(const Path& root, Findings& findings) {
    struct stat status {};
    if (stat(root.c_str(), &status) != 0) {
        findings.problem("state", system_failure(Exit::no_input, root).what(),
                         "install -d -m 700 -o nearword -g nearword " + root.string());
        return false;
    }
    if (geteuid() != 0 && geteuid() != status.st_uid) {
        findings.problem("state", root.string() + " is another user's", "run this check as root");
        return false;
    }
    for (const auto& file : std::filesystem::recursive_directory_iterator(
             root, std::filesystem::directory_options::skip_permission_denied)) {
        struct stat own {};
        if (lstat(file.path().c_str(), &own) != 0 || own.st_uid == status.st_uid) continue;
        if (file.path().filename() == "lost+found") continue;
        findings.problem("state", file.path().string() + " is not its directory's owner's",
                         fmt::format("chown -R --reference={0} {0}", root.string()));
        return false;
    }
    if (status.st_uid == 0) {
        Findings::advice("state", root.string() + " is root's, so the daemon would run as root",
                         "chown -R nearword: " + root.string());
    }
    const std::uintmax_t free_megabytes = std::filesystem::space(root).available >> 20U;
    const std::string room = fmt::format("{} has {} MB free", root.string(), free_megabytes);
    if (free_megabytes < least_free_megabytes) {
        findings.problem("state", room, "free some space, or lower log.max_mb");
    } else {
        Findings::fine("state", room);
    }
    return true;
}

void check_vectors(const StateDirectory& state, const Model* model) {
    const VectorStore store(state.root());
    const VectorStore::Table table =
        model != nullptr && model->vectors() ? model->vectors() : store.current();
    if (!table) {
        Findings::advice("vectors", "none, so words are only counted",
                         "nearword vectors get && nearword train");
    } else if (model != nullptr && !model->vectors()) {
        Findings::advice("vectors", "the model was trained without them", "nearword train");
    } else {
        Findings::fine("vectors", table->source());
    }
}

void check_model(const Snapshot& filter, Findings& findings) {
    if (const std::optional<Failure>& problem = filter.problem()) {
        findings.problem("model", problem->what(), train_command);
    }
    if (!filter.model()) return;
    const ModelInfo& info = filter.model()->info();
    const std::string learned =
        fmt::format("{} learned {} ham and {} spam", info.id, info.ham, info.spam);
    if (info.learned_enough()) return Findings::fine("model", learned);
    findings.problem("model", learned + "; " + shortfall_of(info), train_command);
}

// Where users have sent labels, only theirs count: nightly folder labels would hide a dead hook.
void check_labels(const StateDirectory& state) {
    const SampleCounts counts = count_samples(state);
    if (!counts.last_label) return;  // the model's line has said so, or the model was imported
    const bool from_users = counts.last_user_label.has_value();
    const std::int64_t days =
        (std::time(nullptr) - counts.last_user_label.value_or(*counts.last_label)) / 86'400;
    const std::string age = fmt::format("the last {}came {}", from_users ? "from a user " : "",
                                        days <= 0 ? "within a day" : counted(days, "day") + " ago");
    if (days <= oldest_fresh_label_days) return Findings::fine("labels", age);
    Findings::advice(
        "labels", age,
        from_users ? "check the Dovecot hook: move a message to Junk, then run `nearword status`"
                   : "set training.maildirs, or check the Dovecot hook; `nearword learn` corrects "
                     "by hand");
}

}  // namespace

void check_state(Invocation& invocation, Findings& findings) {
    if (!check_directory(invocation.config().state, findings)) return;
    const StateDirectory& state = invocation.state();
    const auto filter = Snapshot::load(state);
    try {
        check_vectors(state, filter->model().get());
    } catch (const Failure& failure) {
        findings.problem("vectors", failure.what(), "nearword vectors get");
    }
    check_model(*filter, findings);
    try {
        check_labels(state);
    } catch (const Failure& failure) {
        findings.problem("labels", failure.what(), "nearword restore BACKUP");
    }
}

}  // namespace nearword
