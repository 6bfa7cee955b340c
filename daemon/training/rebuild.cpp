#include "daemon/training/rebuild.hpp"

#include "classifier/vectors/table.hpp"
#include "daemon/store/vector_store.hpp"
#include "daemon/training/retraining.hpp"

namespace nearword {

std::shared_ptr<const Model> rebuild_model(const StateDirectory& state,
                                           const TrainingSettings& settings,
                                           const std::shared_ptr<const VectorTable>& vectors) {
    const TrainingLock lock(state);
    const VectorStore tables(state.root());
    tables.add(*vectors);
    const std::optional<ModelRecord> live = live_model_record(state);
    std::shared_ptr<const Model> model;
    if (!live || (!live->imported() && live->info.vectors != vectors->fingerprint())) {
        SampleStore store(state);
        model = retrain(state, lock, store, settings, {.vectors = vectors, .force = true}).model;
    }
    tables.make_current(vectors->fingerprint());
    return model;
}

}  // namespace nearword
