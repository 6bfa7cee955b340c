// The models of a state: the live one, and a few before it to roll back to.
//
// Beside each lies its record: when it was promoted, and the out-of-fold score of each sample.
// Whoever changes the store holds a TrainingLock. Errors throw Failure.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "classifier/model/model.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

struct ScoredSample {
    std::int64_t sample = 0;   // its row in the sample store
    std::int64_t arrived = 0;  // seconds since 1970
    double log_odds = 0;       // under a fit that had not seen it
    Label label = Label::ham;
    float weight = 1;
};

struct ModelRecord {
    ModelInfo info;
    std::int64_t promoted = 0;  // seconds since 1970
    std::int64_t sequence = 0;  // counts promotions
    std::int64_t revision = 0;  // of the sample store; later corrections are not in the model
    std::uint64_t recipe = 0;   // a hash of all that went into it
    bool live = false;

    [[nodiscard]] bool imported() const { return recipe == 0; }
};

// With its vectors from this state.
std::shared_ptr<const Model> open_model(const StateDirectory& state, const Path& path);

// Newest first. A model whose record cannot be read is left out.
std::vector<ModelRecord> list_models(const StateDirectory& state);
std::optional<ModelRecord> live_model_record(const StateDirectory& state);

// Of the live model, oldest sample first; empty if there is none, or if it was imported.
std::vector<ScoredSample> out_of_fold_scores(const StateDirectory& state);

// Waits until no other process trains. The system releases it however the process ends.
class TrainingLock {
public:
    explicit TrainingLock(const StateDirectory& state);

private:
    FileDescriptor file_;
};

struct Provenance {
    std::int64_t revision = 0;
    std::uint64_t recipe = 0;
    std::vector<ScoredSample> scores;
};

// Stores the model and makes it live in one step, then keeps only the newest `keep` models.
void promote_model(const StateDirectory& state, const TrainingLock& lock, const Model& model,
                   const Provenance& provenance, std::size_t keep);

void make_model_live(const StateDirectory& state, const TrainingLock& lock, const std::string& id);
void remove_model(const StateDirectory& state, const TrainingLock& lock, const std::string& id);
void remove_old_models(const StateDirectory& state, const TrainingLock& lock);
Path model_path(const StateDirectory& state, const std::string& id);

}  // namespace nearword
