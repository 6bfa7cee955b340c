// Reads labelled mailboxes into the sample store.
//
// Content is stored as it is read, and files are remembered, so an interrupted run is not wasted.
// Labels are stored at the end, all or none: a run that fails or is refused has taught nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "classifier/mail/parse.hpp"
#include "classifier/mailbox/reader.hpp"
#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample_labels.hpp"

namespace nearword {

class Model;

struct IntakeOptions {
    TrainingSettings settings;
    ReadOptions reading;
    const Model* referee = nullptr;  // the live model, if it has learned enough
    std::function<void(double)> progress;
};

struct ProposedLabel {
    SampleId sample = 0;
    Claim claim;
};

struct Intake {
    std::vector<ProposedLabel> labels;  // one for each sample and submitter
    std::vector<std::size_t> found;     // messages, for each source
    std::size_t read = 0;               // the others were known from an earlier run
    std::size_t copies = 0;             // of a message that this run had met already
    std::size_t conflicts = 0;          // copies under the other label; ham stands
    Skips uncut_mboxes;                 // files taken as one message that look like several
    Skipped skipped;
};

Intake read_into_store(SampleStore& store, const std::vector<MailSource>& sources,
                       const IntakeOptions& options);

struct StoredLabels {
    std::map<LabelOutcome, std::size_t> outcomes;
    std::map<Label, std::size_t> learned;
    std::vector<SampleId> changed;
};

StoredLabels store_labels(SampleStore& store, const std::vector<ProposedLabel>& labels,
                          const std::vector<LabelledWord>& words);

}  // namespace nearword
