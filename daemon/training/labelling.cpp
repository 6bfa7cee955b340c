#include "daemon/training/labelling.hpp"

#include "classifier/mail/stored.hpp"
#include "classifier/model/corrections.hpp"
#include "classifier/support/ascii.hpp"
#include "daemon/training/dispute.hpp"
#include "daemon/training/publication.hpp"

namespace nearword {
namespace {

Origin origin_of(const Submitter& submitter) {
    return submitter.is_administrator() ? Origin::administrator : Origin::user;
}

Claim claim_about(const Message& message, Label label, const Submitter& submitter,
                  const Model* referee) {
    const Sketch sketch = Sketch::of(message);
    Claim claim{.origin = origin_of(submitter),
                .submitter = lowered(submitter.user),
                .label = label,
                .sketch = std::string(bytes_of(std::span(&sketch, 1)))};
    if (referee != nullptr) claim.disputed = contradicts(*referee, message, label);
    return claim;
}

void publish(const StateDirectory& state, const TrainingSettings& settings, SampleStore& store,
             std::span<const SampleId> samples) {
    if (samples.empty()) return;
    publish_corrections(state, settings, store);
    mark_decisions(state, store, samples);
}

}  // namespace

LabelOutcome submit_label(const StateDirectory& state, const TrainingSettings& settings,
                          const Message& message, Label label, const Submitter& submitter) {
    return submit_labels(state, settings, std::span(&message, 1), label, submitter).front();
}

std::vector<LabelOutcome> submit_labels(const StateDirectory& state,
                                        const TrainingSettings& settings,
                                        std::span<const Message> messages, Label label,
                                        const Submitter& submitter) {
    const bool trusted = submitter.is_administrator();
    const std::shared_ptr<const Model> referee = trusted ? nullptr : referee_of(state);
    SampleStore store(state);
    std::vector<LabelOutcome> outcomes;
    std::vector<SampleId> labelled;
    Transaction transaction(store.database());
    const std::int64_t revision = store.next_revision();
    for (const Message& message : messages) {
        const Claim claim = claim_about(message, label, submitter, referee.get());
        if (!trusted && !spend_rate(store, claim.submitter, settings.max_labels_per_day)) {
            outcomes.push_back(LabelOutcome::over_rate);
            continue;
        }
        const SampleContent content = SampleContent::of(message, 0);
        const Sample sample = store.add(content, trusted);
        if (sample.custody == Custody::forgotten && !trusted) {
            outcomes.push_back(LabelOutcome::forgotten);
            continue;
        }
        if (sample.custody != Custody::held) store.revive(sample.id, content);
        outcomes.push_back(give_label(store, sample.id, claim, revision));
        labelled.push_back(sample.id);
    }
    transaction.commit();
    publish(state, settings, store, labelled);
    return outcomes;
}

LabelOutcome withdraw_label(const StateDirectory& state, const TrainingSettings& settings,
                            const Message& message, const Submitter& submitter) {
    SampleStore store(state);
    Transaction transaction(store.database());
    if (const std::optional<Sample> sample = store.find(identity_of(message))) {
        take_label_back(store, sample->id, origin_of(submitter), lowered(submitter.user));
        transaction.commit();
        publish(state, settings, store, std::span(&sample->id, 1));
    }
    return LabelOutcome::withdrawn;
}

std::size_t forget_messages(const StateDirectory& state, const TrainingSettings& settings,
                            std::span<const std::string> identities) {
    SampleStore store(state);
    std::vector<SampleId> labelled;
    Transaction transaction(store.database());
    for (const std::string& identity : identities) {
        const std::optional<Sample> sample = store.find(identity);
        if (sample && label_of(store, sample->id)) labelled.push_back(sample->id);
        store.forget(identity);
    }
    transaction.commit();
    publish(state, settings, store, labelled);
    return labelled.size();
}

}  // namespace nearword
