#include "daemon/store/model_store.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "classifier/support/sealed_file.hpp"
#include "daemon/log.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

constexpr FileFormat record_format{"NWRECORD", 1, "model record"};
enum Section : std::size_t { numbers_section, id_section, vectors_section, scores_section };

struct RecordNumbers {
    std::uint64_t ham, spam, words;
    std::int64_t promoted, sequence, revision;
    std::uint64_t recipe;
};

Path record_path(const StateDirectory& state, const std::string& id) {
    return state.models() / (id + ".record");
}

std::string live_id(const StateDirectory& state) {
    std::error_code none;
    return fs::read_symlink(state.live_model(), none).stem();
}

std::optional<SealedFile> open_record(const StateDirectory& state, const std::string& id) {
    try {
        SealedFile file = SealedFile::open(record_format, record_path(state, id));
        file.require(file.array<RecordNumbers>(numbers_section).size() == 1, "no numbers");
        return file;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

std::optional<ModelRecord> read_record(const StateDirectory& state, const std::string& id) {
    const std::optional<SealedFile> file = open_record(state, id);
    if (!file) return std::nullopt;
    const RecordNumbers& numbers = file->array<RecordNumbers>(numbers_section).front();
    return ModelRecord{.info = {.id = std::string(file->section(id_section)),
                                .vectors = std::string(file->section(vectors_section)),
                                .ham = numbers.ham,
                                .spam = numbers.spam,
                                .words = numbers.words},
                       .promoted = numbers.promoted,
                       .sequence = numbers.sequence,
                       .revision = numbers.revision,
                       .recipe = numbers.recipe,
                       .live = id == live_id(state)};
}

std::vector<Path> files_of(const StateDirectory& state) {
    std::error_code no_folder;
    return {fs::directory_iterator(state.models(), no_folder), fs::directory_iterator()};
}

// A killed trainer leaves drafts, whose names start with a dot, or a model without a record.
void remove_leftovers(const StateDirectory& state) {
    for (const Path& path : files_of(state)) {
        const std::string id = path.stem();
        if (id.starts_with('.') || (id != live_id(state) && !fs::exists(record_path(state, id)))) {
            fs::remove(path);
        }
    }
}

void keep_newest(const StateDirectory& state, std::size_t keep) {
    std::set<std::string> vectors;
    std::size_t kept = 0;
    for (const ModelRecord& record : list_models(state)) {
        if (record.live || kept < keep) {
            ++kept;
            vectors.insert(record.info.vectors);
        } else {
            fs::remove(record_path(state, record.info.id));
        }
    }
    remove_leftovers(state);
    VectorStore(state.root()).keep_only(vectors);
}

}  // namespace

Path model_path(const StateDirectory& state, const std::string& id) {
    return state.models() / (id + ".model");
}

std::shared_ptr<const Model> open_model(const StateDirectory& state, const Path& path) {
    return Model::open(path, [&](const std::string& fingerprint) {
        return VectorStore(state.root()).find(fingerprint);
    });
}

std::vector<ModelRecord> list_models(const StateDirectory& state) {
    std::vector<ModelRecord> records;
    for (const Path& path : files_of(state)) {
        if (path.extension() != ".model") continue;
        if (auto record = read_record(state, path.stem())) records.push_back(std::move(*record));
    }
    std::ranges::sort(records, std::greater(), &ModelRecord::sequence);
    return records;
}

std::optional<ModelRecord> live_model_record(const StateDirectory& state) {
    const std::string id = live_id(state);
    return id.empty() ? std::nullopt : read_record(state, id);
}

std::vector<ScoredSample> out_of_fold_scores(const StateDirectory& state) {
    const std::optional<SealedFile> file = open_record(state, live_id(state));
    if (!file) return {};
    const auto scores = file->array<ScoredSample>(scores_section);
    return {scores.begin(), scores.end()};
}

TrainingLock::TrainingLock(const StateDirectory& state)
    : file_(open(state.training_lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    if (!file_) throw system_failure(Exit::cannot_create, state.training_lock());
    if (flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
    log_info("waiting for another training to finish");
    while (flock(file_.get(), LOCK_EX) != 0) {
        if (errno != EINTR) throw system_failure(Exit::io, state.training_lock());
    }
}

void promote_model(const StateDirectory& state, const TrainingLock& lock, const Model& model,
                   const Provenance& provenance, std::size_t keep) {
    fs::create_directories(state.models());
    remove_leftovers(state);
    const ModelInfo& info = model.info();
    const std::vector<ModelRecord> earlier = list_models(state);
    const RecordNumbers numbers{.ham = info.ham,
                                .spam = info.spam,
                                .words = info.words,
                                .promoted = std::time(nullptr),
                                .sequence = earlier.empty() ? 1 : earlier.front().sequence + 1,
                                .revision = provenance.revision,
                                .recipe = provenance.recipe};
    replace_file(model_path(state, info.id), model.bytes());
    replace_file(record_path(state, info.id),
                 seal(record_format, {bytes_of(std::span(&numbers, 1)), info.id, info.vectors,
                                      bytes_of(provenance.scores)}));
    make_model_live(state, lock, info.id);
    keep_newest(state, keep);
}

void make_model_live(const StateDirectory& state, const TrainingLock& /*lock*/,
                     const std::string& id) {
    replace_link(state.live_model(), model_path(state, id).lexically_relative(state.root()));
}

void remove_model(const StateDirectory& state, const TrainingLock& /*lock*/,
                  const std::string& id) {
    fs::remove(record_path(state, id));
    remove_leftovers(state);
}

void remove_old_models(const StateDirectory& state, const TrainingLock& /*lock*/) {
    for (const Path& path : files_of(state)) {
        if (path.stem() != live_id(state)) fs::remove(path);
    }
}

}  // namespace nearword
