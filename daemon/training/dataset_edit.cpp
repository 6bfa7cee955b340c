#include "daemon/training/dataset_edit.hpp"

#include <ctime>

namespace nearword {

DatasetEdit::DatasetEdit(SampleStore& samples) {
    samples.transaction([&] { revision_ = samples.next_revision(); });
    dataset_ = samples.dataset();
}

LabelOutcome DatasetEdit::add_label(SampleId sample, SampleLabel label) {
    label.given = std::time(nullptr);
    label.revision = revision_;
    SampleLabels tried = dataset_.samples.at(sample).labels;
    const LabelOutcome outcome = nearword::add_label(tried, label);
    edit_labels(sample, [label](SampleLabels& labels) { nearword::add_label(labels, label); });
    return outcome;
}

bool DatasetEdit::edit_labels(SampleId sample, const std::function<void(SampleLabels&)>& edit) {
    SampleLabels& labels = dataset_.samples.at(sample).labels;
    const SampleLabels before = labels;
    edit(labels);
    if (labels == before) return false;
    relabelled_.push_back(sample);
    on_save([sample, edit](SampleStore& samples) {
        SampleLabels stored = samples.labels(sample);
        edit(stored);
        samples.set_labels(sample, stored);
    });
    return true;
}

void DatasetEdit::add_known_word(const LabelledWord& word) {
    dataset_.known_words[word.word] = word.label;
    on_save([word](SampleStore& samples) { samples.set_known_word(word); });
}

void DatasetEdit::drop(SampleId sample, SampleState tombstone) {
    dataset_.samples.erase(sample);
    if (tombstone == SampleState::forgotten) relabelled_.push_back(sample);
    on_save([=](SampleStore& samples) { samples.drop(sample, tombstone); });
}

void DatasetEdit::save(SampleStore& samples) const {
    for (const auto& edit : edits_) edit(samples);
}

}  // namespace nearword
