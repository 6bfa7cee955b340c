#include "daemon/store/store.hpp"

#include <algorithm>
#include <span>

#include <fcntl.h>
#include <sys/file.h>

#include "classifier/text/ascii.hpp"
#include "daemon/log.hpp"
#include "daemon/personal/corrections.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

constexpr std::size_t labels_per_transaction = 500;  // the daemon's log writer waits meanwhile
constexpr std::chrono::seconds labelling_patience{2};

// Empty if another process holds it and `how` says not to wait.
FileDescriptor locked(const Path& path, int how) {
    FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file) throw system_failure(Exit::cannot_create, path);
    while (flock(file.get(), how) != 0) {
        if (errno == EWOULDBLOCK) return FileDescriptor();
        if (errno != EINTR) throw system_failure(Exit::io, path);
    }
    return file;
}

void replace_or_remove(const Path& path, std::string_view bytes) {
    if (!bytes.empty()) return replace_file(path, bytes);
    std::filesystem::remove(path);
}

}  // namespace

bool Store::has_model(const Path& state) { return ModelStore(state).has_live(); }

SampleStore Store::samples() const { return SampleStore(state_.samples()); }

SampleStore Store::samples_for_dry_run() const {
    return SampleStore::scratch_copy_of(state_.samples());
}

ModelStore Store::models() const { return ModelStore(state_.root()); }

VectorStore Store::vectors() const { return VectorStore(state_.root()); }

DecisionLog Store::decisions(std::chrono::milliseconds patience) const {
    return DecisionLog(state_.decisions(), patience);
}

std::uintmax_t Store::decision_log_bytes() const {
    std::error_code absent;
    const std::uintmax_t bytes = std::filesystem::file_size(state_.decisions(), absent);
    return absent ? 0 : bytes;
}

void Store::copy_labels_to_log(SampleStore& samples, const std::vector<SampleId>& ids) const {
    if (ids.empty() || decision_log_bytes() == 0) return;
    try {
        DecisionLog log = decisions(labelling_patience);
        for (std::span<const SampleId> rest = ids; !rest.empty();) {
            const auto some = rest.first(std::min(rest.size(), labels_per_transaction));
            rest = rest.subspan(some.size());
            Transaction transaction(log.database());
            for (const SampleId id : some)
                log.set_label(samples.identity(id), samples.label_of(id));
            transaction.commit();
        }
    } catch (const Failure& failure) {
        log_warning(std::string("labels are stored, but the log does not show them: ") +
                    failure.what());
    }
}

void Store::set_corrections(std::string_view file, std::string_view bytes) const {
    const Path path = state_.corrections() / file;
    // A training goes through every profile, and most have not changed.
    if (file != Corrections::shared_file && std::filesystem::exists(path) &&
        MappedFile(path).bytes() == bytes)
        return;
    std::filesystem::create_directory(state_.corrections());
    replace_or_remove(path, bytes);
}

void Store::keep_only_corrections(const std::set<std::string>& files) const {
    std::filesystem::remove(state_.root() / "corrections");  // where release 0.1 kept them all
    for (const Path& file : files_in(state_.corrections())) {
        if (!files.contains(file.filename())) std::filesystem::remove(file);
    }
}

bool Store::has_corrections() const {
    return std::filesystem::exists(state_.corrections() / Corrections::shared_file) ||
           !std::filesystem::exists(state_.samples());
}

void Store::set_senders(SenderFile file, std::string_view bytes) const {
    replace_or_remove(state_.senders(file), bytes);
}

std::string Store::secret(std::string_view name) const {
    const Path file = state_.root() / name;
    return std::filesystem::exists(file) ? std::string(trimmed(read_file(file))) : "";
}

void Store::set_secret(std::string_view name, std::string_view value) const {
    replace_or_remove(state_.root() / name, value.empty() ? "" : std::string(value) + '\n');
}

TrainingLock Store::lock_training() const {
    if (std::optional<TrainingLock> lock = try_lock_training()) return std::move(*lock);
    log_info("waiting for another training to finish");
    return TrainingLock(locked(state_.training_lock(), LOCK_EX));
}

std::optional<TrainingLock> Store::try_lock_training() const {
    FileDescriptor file = locked(state_.training_lock(), LOCK_EX | LOCK_NB);
    if (!file) return std::nullopt;
    return TrainingLock(std::move(file));
}

}  // namespace nearword
