// Changes to the samples that are tried before they are stored. A model is fitted on the dataset as
// edited, and the edits are then stored together with that model, or not at all.
#pragma once

#include <functional>
#include <vector>

#include "daemon/labels/precedence.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {

class DatasetEdit {
public:
    explicit DatasetEdit(SampleStore& samples);

    [[nodiscard]] const Dataset& dataset() const { return dataset_; }
    [[nodiscard]] const std::vector<SampleId>& relabelled() const { return relabelled_; }

    LabelOutcome add_label(SampleId sample, SampleLabel label);
    void add_known_word(const LabelledWord& word);
    void drop(SampleId sample, SampleState tombstone);

    // `edit` is run again on the stored labels, which a correction may have joined meanwhile.
    // Returns whether it changed anything.
    bool edit_labels(SampleId sample, const std::function<void(SampleLabels&)>& edit);

    // Anything else that is to be stored with the rest.
    void on_save(std::function<void(SampleStore&)> edit) { edits_.push_back(std::move(edit)); }

    void save(SampleStore& samples) const;

private:
    std::int64_t revision_ = 0;
    Dataset dataset_;
    std::vector<SampleId> relabelled_;
    std::vector<std::function<void(SampleStore&)>> edits_;
};

}  // namespace nearword
