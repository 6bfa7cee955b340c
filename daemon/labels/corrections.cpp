#include "daemon/labels/corrections.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include <fmt/format.h>

#include "daemon/labels/influence.hpp"
#include "daemon/labels/spreading.hpp"
#include "daemon/personal/corrections.hpp"
#include "daemon/personal/readers.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {
namespace {

// Agreement is sought at once among the latest corrections, and among all of them at training.
constexpr std::size_t max_recent_corrections = 5000;
constexpr std::int64_t recent_days = 30;

using Kind = SharedCorrection::Kind;

Correction correction_in(const Example& example) {
    Correction correction = Correction::from_bytes(example.sketch);
    correction.sample = example.sample;
    return correction;
}

SharedCorrection shared_as(Kind kind, const Correction& correction, const Strings& users = {}) {
    SharedCorrection shared{correction, kind};
    fmt::format_to_n(shared.users.data(), shared.users.size() - 1, "{}", fmt::join(users, ", "));
    return shared;
}

std::vector<SharedCorrection> shared_corrections(const Store& store, const Config& config,
                                                 SampleStore& samples) {
    const std::optional<ModelRecord> live = store.models().live();
    const std::int64_t learned_up_to = live ? live->revision : 0;
    std::vector<SharedCorrection> shared;
    for (const Example& example : samples.corrections_after(learned_up_to)) {
        if (!example.from_administrator() || shared.size() == max_shared_corrections / 2) continue;
        shared.push_back(shared_as(Kind::administrator, correction_in(example)));
    }

    std::vector<Example> recent = samples.users_corrections_since(
        std::time(nullptr) - recent_days * seconds_per_day, max_recent_corrections);
    cap_influence(recent, config.training);
    std::erase_if(recent, [](const Example& example) { return example.weight == 0; });
    std::vector<Vote> votes;
    votes.reserve(recent.size());
    for (const Example& example : recent)
        votes.push_back({correction_in(example), voter_of(config, example.submitter)});

    std::set<SampleId> covered;
    for (const Agreement& agreement : agreements_among(store, config, samples, votes)) {
        std::set<std::string> users;
        for (const std::size_t place : agreement.votes) {
            covered.insert(recent[place].sample);
            users.insert(recent[place].submitter);
        }
        Correction newest = votes[agreement.votes.front()].correction;
        newest.log_odds_before = votes[agreement.votes.back()].correction.log_odds_before;
        shared.push_back(shared_as(Kind::agreed, newest, {users.begin(), users.end()}));
        std::ranges::copy(agreement.disputed_senders, shared.back().disputed_senders.begin());
    }

    std::set<std::pair<SampleId, Label>> learned;
    if (!recent.empty() && recent.back().revision <= learned_up_to) {
        for (const ScoredSample& score : store.models().out_of_fold_scores()) {
            learned.emplace(score.sample, score.label);
        }
    }
    for (std::size_t place = 0; place < recent.size(); ++place) {
        const Example& example = recent[place];
        const bool alone = example.contradicts_model.value_or(false);
        if (example.decides && (alone || example.label == Label::spam) &&
            learned.contains({example.sample, example.label}) &&
            covered.insert(example.sample).second) {
            shared.push_back(shared_as(alone ? Kind::learned_alone : Kind::learned,
                                       votes[place].correction, {example.submitter}));
        }
    }
    shared.resize(std::min(shared.size(), max_shared_corrections));
    return shared;
}

void publish_profile(const Store& store, SampleStore& samples, const std::string& reader) {
    std::vector<Correction> corrections;
    for (const Example& example : samples.corrections_from(reader)) {
        if (reader_name_of(example.submitter) == reader)
            corrections.push_back(correction_in(example));
    }
    const std::vector<PersonalSetting> settings = samples.personal_settings(reader);
    store.set_corrections(Corrections::file_of(reader),
                          corrections.empty() && settings.empty()
                              ? ""
                              : ReaderProfile::seal(std::move(corrections), settings));
}

void publish_shared(const Store& store, const Config& config, SampleStore& samples) {
    store.catch_up();  // it depends on the live model
    store.set_corrections(Corrections::shared_file,
                          Corrections::seal(shared_corrections(store, config, samples)));
}

void add_missing_sketches(const Store& store, SampleStore& samples) {
    const std::vector<SampleId> lacking = samples.corrections_without_sketch();
    const auto model = lacking.empty() ? nullptr : reliable_model(store);
    for (const SampleId sample : lacking) {
        const Message message = samples.content(sample);
        SampleLabels labels = samples.labels(sample);
        for (SampleLabel& label : labels) {
            if (!label.is_correction() || label.withdrawn) continue;
            Correction correction = Correction::of(message, label.label, label.given);
            if (model)
                correction.log_odds_before = static_cast<float>(log_odds_under(*model, message));
            label.sketch = correction.bytes();
        }
        samples.set_labels(sample, labels);
    }
}

}  // namespace

// Publishers take turns, by a transaction.
void publish_corrections(const Store& store, const Config& config, std::string_view reader) {
    if (!store.has_corrections()) return publish_all_corrections(store, config);
    SampleStore samples = store.samples();
    samples.transaction([&] {
        if (!reader.empty()) publish_profile(store, samples, reader_name_of(reader));
        publish_shared(store, config, samples);
    });
}

void publish_all_corrections(const Store& store, const Config& config) {
    SampleStore samples = store.samples();
    std::set<std::string> readers;
    samples.transaction([&] {
        add_missing_sketches(store, samples);
        std::set<std::string> files{std::string(Corrections::shared_file)};
        for (const std::string& name : samples.readers()) {
            files.insert(Corrections::file_of(*readers.insert(reader_name_of(name)).first));
        }
        store.keep_only_corrections(files);
    });
    for (const std::string& reader : readers) {
        samples.transaction([&] { publish_profile(store, samples, reader); });
    }
    samples.transaction([&] { publish_shared(store, config, samples); });
}

}  // namespace nearword
