#include "daemon/training/unlearning.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "classifier/text/ascii.hpp"
#include "daemon/labels/erasure.hpp"
#include "daemon/labels/submission.hpp"
#include "daemon/senders/correspondence.hpp"

namespace nearword {
namespace {

std::map<Label, std::size_t> class_sizes(const Dataset& dataset) {
    std::map<Label, std::size_t> sizes;
    for (const Example& example : dataset.examples()) ++sizes[example.label];
    return sizes;
}

bool is_enough(std::map<Label, std::size_t> sizes) {
    return ModelInfo{.ham = sizes[Label::ham], .spam = sizes[Label::spam]}.learned_enough();
}

void count_sample(Unlearning& unlearning, Label label) {
    ++(label == Label::ham ? unlearning.ham : unlearning.spam);
}

void require_force(const Unlearning& unlearning, const UnlearningOptions& options) {
    if (!unlearning.needs_force || options.force) return;
    throw Failure(
        Exit::bad_data,
        fmt::format("this would unlearn {} ham and {} spam, a large share of all samples, so "
                    "nothing was changed\nif that is meant, take a backup and add --force",
                    unlearning.ham, unlearning.spam));
}

// An imported model never saw this store's samples, so it stays.
Change refit_without(const TrainingSession& session, DatasetEdit& edit, Refit& refitted) {
    edit.on_save([](SampleStore& samples) { set_labels_await_review(samples, false); });
    const ModelStore models = session.store.models();
    const std::optional<ModelRecord> live = models.live();
    refitted = live && live->imported()
                   ? Refit{Refit::Outcome::unchanged, {}, models.open_live()}
                   : refit(session, edit,
                           {.vectors = vectors_of_live_model(session.store), .force = true});
    Change change = change_for(session, edit, refitted);
    if (change.new_model) return change;
    change.steps.live_model = refitted.model && live ? live->info.id : "";
    change.steps.kept_models = models.ids();
    return change;
}

// What erasing a person would take away, as the store is now.
struct ErasurePlan {
    ErasurePlan(const TrainingSession& session, SampleStore& stored, const std::string& address)
        : edit(stored),
          data(find_personal_data(session.store, session.config, edit.dataset(), lowered(address))),
          unlearning{.decisions = data.decisions.size()} {
        std::map<Label, std::size_t> before = class_sizes(edit.dataset());
        for (const SampleId sample : data.samples) {
            if (const std::optional<Label> label = stored.label_of(sample))
                count_sample(unlearning, *label);
            edit.drop(sample, SampleState::forgotten);
        }
        unlearning.needs_force = is_bulk_erasure(unlearning.ham, before[Label::ham]) ||
                                 is_bulk_erasure(unlearning.spam, before[Label::spam]) ||
                                 (is_enough(before) && !is_enough(class_sizes(edit.dataset())));
    }

    DatasetEdit edit;
    PersonalData data;
    Unlearning unlearning;
};

}  // namespace

std::size_t forget_messages(const TrainingSession& session,
                            std::span<const std::string> identities) {
    Change change;
    SampleStore stored = session.store.samples();
    for (const std::string& identity : identities) {
        const std::optional<SampleRef> sample = stored.find(identity);
        if (sample && stored.label_of(sample->id)) change.steps.relabelled.push_back(sample->id);
    }
    change.edit_samples = [&](SampleStore& samples) {
        for (const std::string& identity : identities) samples.forget(identity);
        set_labels_await_review(samples, false);
    };
    session.commit(change);
    return change.steps.relabelled.size();
}

Unlearning withdraw_submitter(const TrainingSession& session, const std::string& submitter,
                              const UnlearningOptions& options) {
    SampleStore samples = session.store.samples();
    DatasetEdit edit(samples);
    const bool had_enough = is_enough(class_sizes(edit.dataset()));
    const std::string name = lowered(submitter);
    Unlearning unlearning;
    for (const auto& [id, sample] : edit.dataset().samples) {
        const auto theirs = std::ranges::find_if(sample.labels, [&](const SampleLabel& label) {
            return label.submitter == name && !label.withdrawn;
        });
        if (theirs == sample.labels.end()) continue;
        count_sample(unlearning, theirs->label);
        edit.edit_labels(id, [name](SampleLabels& labels) { withdraw_labels(labels, name); });
    }
    if (edit.relabelled().empty()) throw Failure(Exit::no_input, "no labels from " + submitter);
    // Undoing a flood is what this is for, so only the loss of a working model needs force.
    unlearning.needs_force = had_enough && !is_enough(class_sizes(edit.dataset()));
    if (options.dry_run) return unlearning;
    require_force(unlearning, options);
    edit.on_save([&](SampleStore& stored) { note_withdrawal(stored, name); });
    commit_refit(session, refit_without(session, edit, unlearning.refitted));
    return unlearning;
}

Unlearning erase_person(const TrainingSession& session, const std::string& address,
                        const UnlearningOptions& options) {
    SampleStore stored = session.store.samples();
    ErasurePlan plan(session, stored, address);
    if (!options.dry_run) require_force(plan.unlearning, options);
    if (!options.dry_run && session.store.is_shared()) {
        // What waits on other hosts stays out from now on. The second search finds what got in.
        stored.transaction([&] {
            stored.exclude_log_writers();
            note_erasure(stored, plan.data);
        });
        plan = ErasurePlan(session, stored, address);
    }
    const PersonalData& data = plan.data;
    const std::uint64_t hash = hash_of_address(address);
    if (data.identities.empty() && stored.count_acquaintances(hash) == 0 &&
        data.decisions.empty() && data.settings.empty() && !options.force &&
        !session.store.holds_erased_pages()) {
        throw Failure(Exit::no_input,
                      "no sample or decision involves " + address +
                          ", so nothing was changed\n"
                          "a model may still hold words of mail whose sample has expired or was "
                          "forgotten; add --force to refit and delete all earlier models anyway");
    }
    if (options.dry_run) return plan.unlearning;
    plan.edit.on_save([&](SampleStore& samples) {
        note_erasure(samples, data);
        for (const std::string& identity : data.identities) samples.forget(identity);
        samples.erase_acquaintances(hash);
        for (const std::string& submitter : data.submitters) samples.forget_label_count(submitter);
        for (const auto& [reader, rest] : data.settings)
            samples.set_personal_settings(reader, rest);
    });
    Change change = refit_without(session, plan.edit, plan.unlearning.refitted);
    change.steps.kept_models.clear();
    change.steps.erased_decisions = data.decisions;
    change.steps.scrub = true;
    commit_refit(session, change);
    if (session.store.holds_erased_pages()) {
        throw Failure(Exit::try_later,
                      "the mail is erased, but a program that keeps reading the store holds old "
                      "pages in its journal; run this again, or the next training clears them");
    }
    return plan.unlearning;
}

}  // namespace nearword
