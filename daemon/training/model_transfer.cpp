#include "daemon/training/model_transfer.hpp"

#include <algorithm>

#include "classifier/vectors/table.hpp"
#include "daemon/labels/submission.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {

std::shared_ptr<const Model> roll_back(const TrainingSession& session, const std::string& id) {
    const ModelStore models = session.store.models();
    const std::vector<ModelRecord> records = models.list();
    const std::optional<ModelRecord> live = models.live();
    const auto target = std::ranges::find_if(records, [&](const ModelRecord& record) {
        return id.empty() ? !live || record.sequence < live->sequence : record.info.id == id;
    });
    if (target == records.end()) {
        throw Failure(Exit::no_input, id.empty()
                                          ? "there is no earlier model to roll back to"
                                          : id + ": no such model; see `nearword model list`");
    }
    std::shared_ptr<const Model> model = models.open(target->info.id);
    const bool is_newest = target == records.begin();
    session.commit({.edit_samples =
                        [&](SampleStore& samples) { set_labels_await_review(samples, !is_newest); },
                    .steps = {.live_model = target->info.id, .kept_models = models.ids()}});
    return model;
}

void export_model(const Store& store, BundleWriter& exported) {
    const std::shared_ptr<const Model> model = store.models().open_live();
    exported.add({"model", model->bytes()});
    if (model->vectors()) exported.add({"vectors", model->vectors()->bytes()});
}

std::shared_ptr<const Model> import_model(const TrainingSession& session, const Bundle& exported) {
    std::shared_ptr<const Model> model =
        Model::adopt(std::string(exported.require("model")), [&](const std::string& wanted) {
            auto table = VectorTable::adopt(std::string(exported.require("vectors")));
            if (table->fingerprint() == wanted) return table;
            throw Failure(Exit::bad_data, "the file's vectors are not its model's");
        });
    Change change = session.promotion_of(model, {});
    if (model->vectors()) {
        session.store.vectors().add(*model->vectors());
        change.steps.vectors = model->info().vectors;
    }
    session.commit(change);
    return model;
}

}  // namespace nearword
