// The part of Store that copies all of it to a bundle and back, while the daemon runs.
#include "daemon/log.hpp"
#include "daemon/store/bundle.hpp"
#include "daemon/store/change.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/store.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

void add_database(const Path& file, Database& database, BundleWriter& backup) {
    const FileDescriptor copy = database.nameless_copy(file.parent_path());
    backup.add({file.filename(), MappedFile(copy, file).bytes()});
}

void add_file(const Path& root, const Path& path, BundleWriter& backup) {
    const Path name = path.lexically_relative(root);
    if (fs::is_symlink(path)) {
        backup.add({name, fs::read_symlink(path).native(), true});
    } else if (fs::is_regular_file(path)) {
        backup.add({name, MappedFile(path).bytes()});
    }
}

void unpack(const Bundle& backup, const Path& folder) {
    for (const BundleMember& member : backup.members()) {
        const Path path = folder / member.name;
        fs::create_directories(path.parent_path());
        member.link ? replace_link(path, member.bytes) : replace_file(path, member.bytes);
    }
}

// A damaged database cannot be written through SQLite, and holds nothing that a restore keeps.
template <class Part>
Part open_or_renew(const Path& file) {
    try {
        return Part(file);
    } catch (const DatabaseFailure& failure) {
        if (!failure.damaged()) throw;
        remove_database(file);
        return Part(file);
    }
}

}  // namespace

void Store::back_up(const TrainingLock& /*lock*/, BundleWriter& backup) const {
    SampleStore stored = samples();
    add_database(state_.samples(), stored.database_, backup);
    try {
        add_database(state_.decisions(), decisions().database(), backup);
    } catch (const DatabaseFailure& failure) {
        // The samples cannot be made again, so a damaged log must not stand in their way.
        if (!failure.damaged()) throw;
        log_warning(std::string(failure.what()) + "; the backup gets an empty decision log");
        add_database(state_.decisions(), DecisionLog(":memory:").database(), backup);
    }
    for (const Path& folder : {state_.vectors(), state_.models()}) {
        for (const Path& file : files_in(folder)) {
            if (!file.filename().string().starts_with('.')) add_file(state_.root(), file, backup);
        }
    }
    add_file(state_.root(), state_.live_model(), backup);
}

void Store::restore(const TrainingLock& lock, const Bundle& backup, const Publish& publish) const {
    const Path staged_samples = state_.staged(state_.samples());
    const Path staged_log = state_.staged(state_.decisions());
    for (const Path& needed : {staged_samples, staged_log}) {
        if (backup.require(needed.filename()).empty())
            throw Failure(Exit::bad_data, "the backup holds an empty database");
    }
    {
        std::optional<SampleStore> new_samples;
        std::optional<SampleStore> old_samples;
        std::optional<DecisionLog> new_log;
        std::optional<DecisionLog> old_log;
        std::optional<Replacement> of_samples;
        std::optional<Replacement> of_log;
        const auto prepare = [&] {
            unpack(backup, state_.staging());
            // Opening them refuses a newer format before anything has changed.
            new_samples.emplace(staged_samples);
            new_log.emplace(staged_log);
            const ModelStore restored(state_.staging());
            const ChangeSteps steps{.live_model = restored.live_id(),
                                    .kept_models = restored.ids()};
            new_samples->transaction([&] { steps.write(*new_samples); });
            old_samples.emplace(open_or_renew<SampleStore>(state_.samples()));
            old_log.emplace(open_or_renew<DecisionLog>(state_.decisions()));
            of_samples.emplace(old_samples->database_, new_samples->database_);
            of_log.emplace(old_log->database(), new_log->database());
        };
        stage(prepare, [&] {
            of_samples.value().commit();
            of_log.value().commit();
        });
    }
    remove_database(staged_log);
    finish_change(lock, publish);
}

}  // namespace nearword
