#include "daemon/training/transfer.hpp"

#include "classifier/vectors/table.hpp"
#include "daemon/log.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/vector_store.hpp"
#include "daemon/training/publication.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

void remove_database(const Path& file) {
    std::error_code ignored;
    for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
        fs::remove(file.string() + suffix, ignored);
    }
}

// Its name is fixed, so the next run clears what a killed one left.
struct DraftDatabase {
    Path file;

    DraftDatabase(const StateDirectory& state, const Path& original)
        : file(state.root() / (".draft-" + original.filename().string())) {
        remove_database(file);
    }
    DraftDatabase(const DraftDatabase&) = delete;
    DraftDatabase& operator=(const DraftDatabase&) = delete;
    ~DraftDatabase() { remove_database(file); }
};

void add_database(const StateDirectory& state, const Path& file, Database& database,
                  BundleWriter& backup) {
    const DraftDatabase copy(state, file);
    database.copy_to(copy.file);
    backup.add({file.filename(), MappedFile(copy.file).bytes()});
}

// The samples cannot be made again, so a damaged log must not stand in their way.
void add_decisions(const StateDirectory& state, BundleWriter& backup) {
    try {
        add_database(state, state.decisions(), DecisionLog(state.decisions()).database(), backup);
    } catch (const DatabaseFailure& failure) {
        if (!failure.damaged()) throw;
        log_warning(std::string(failure.what()) + "; the backup gets an empty decision log");
        add_database(state, state.decisions(), DecisionLog(":memory:").database(), backup);
    }
}

void add_file(const StateDirectory& state, const Path& path, BundleWriter& backup) {
    const Path name = path.lexically_relative(state.root());
    if (fs::is_symlink(path)) {
        backup.add({name, fs::read_symlink(path).native(), true});
    } else if (fs::is_regular_file(path)) {
        backup.add({name, MappedFile(path).bytes()});
    }
}

// Through SQLite and in one transaction, because the daemon may have the file open.
template <class Store>
void replace_database(const Path& file, Store& source) {
    const auto copy = [&] { Store(file).database().replace_with(source.database()); };
    try {
        copy();
    } catch (const DatabaseFailure& failure) {
        if (!failure.damaged()) throw;
        remove_database(file);
        copy();
    }
}

std::string_view member_named(const Bundle& bundle, const Path& name) {
    for (const BundleMember& member : bundle.members()) {
        if (member.name == name) return member.bytes;
    }
    throw Failure(Exit::bad_data, "the file lacks its " + name.string());
}

bool is_database(const BundleMember& member) { return member.name.extension() == ".db"; }

void restore_databases(const StateDirectory& state, const Bundle& backup) {
    const DraftDatabase samples(state, state.samples());
    const DraftDatabase decisions(state, state.decisions());
    replace_file(samples.file, member_named(backup, state.samples().filename()));
    replace_file(decisions.file, member_named(backup, state.decisions().filename()));
    // Opening both first refuses a newer format before anything has changed.
    SampleStore sample_source(samples.file);
    DecisionLog decision_source(decisions.file);
    replace_database(state.samples(), sample_source);
    replace_database(state.decisions(), decision_source);
}

}  // namespace

void back_up(const StateDirectory& state, BundleWriter& backup) {
    const TrainingLock lock(state);
    add_database(state, state.samples(), SampleStore(state).database(), backup);
    add_decisions(state, backup);
    for (const Path& folder : {state.vectors(), state.models()}) {
        std::error_code no_folder;
        for (const auto& entry : fs::recursive_directory_iterator(folder, no_folder)) {
            if (!entry.path().filename().string().starts_with('.')) add_file(state, entry, backup);
        }
    }
    add_file(state, state.live_model(), backup);
}

void restore(const StateDirectory& state, const TrainingSettings& settings, const Bundle& backup) {
    const TrainingLock lock(state);
    restore_databases(state, backup);
    remove_old_models(state, lock);
    const std::optional<ModelRecord> replaced = live_model_record(state);
    bool has_live_model = false;
    bool has_replaced_model = false;
    for (const bool links : {false, true}) {  // no link before what it leads to
        for (const BundleMember& member : backup.members()) {
            if (member.link != links || is_database(member)) continue;
            const Path path = state.root() / member.name;
            fs::create_directories(path.parent_path());
            links ? replace_link(path, member.bytes) : replace_file(path, member.bytes);
            has_live_model |= path == state.live_model();
            has_replaced_model |= replaced && path == model_path(state, replaced->info.id);
        }
    }
    if (!has_live_model) fs::remove(state.live_model());
    if (replaced && !has_replaced_model) remove_model(state, lock, replaced->info.id);
    SampleStore store(state);
    publish_corrections(state, settings, store);
}

void export_model(const StateDirectory& state, BundleWriter& exported) {
    const std::shared_ptr<const Model> model = open_model(state, state.live_model());
    exported.add({"model", model->bytes()});
    if (model->vectors()) exported.add({"vectors", model->vectors()->bytes()});
}

std::shared_ptr<const Model> import_model(const StateDirectory& state,
                                          const TrainingSettings& settings,
                                          const Bundle& exported) {
    const TrainingLock lock(state);
    const VectorStore tables(state.root());
    std::shared_ptr<const Model> model =
        Model::adopt(std::string(member_named(exported, "model")), [&](const std::string& wanted) {
            auto table = VectorTable::adopt(std::string(member_named(exported, "vectors")));
            if (table->fingerprint() == wanted) return table;
            throw Failure(Exit::bad_data, "the file's vectors are not its model's");
        });
    if (model->vectors()) tables.add(*model->vectors());
    promote_model(state, lock, *model, {}, settings.keep_models);
    if (model->vectors()) tables.make_current(model->info().vectors);
    SampleStore store(state);
    publish_corrections(state, settings, store);
    return model;
}

}  // namespace nearword
