#include "daemon/training/second_look_training.hpp"

#include <algorithm>
#include <map>

#include "classifier/model/second_look.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "daemon/log.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

// A label whose influence was capped is left out: here each sample has a whole vote.
std::vector<LookSample> look_samples_of(const Store& store) {
    SampleStore stored = store.samples();
    std::vector<ScoredSample> scores = store.models().out_of_fold_scores();
    std::ranges::reverse(scores);
    std::map<Label, std::size_t> counts;
    std::vector<LookSample> samples;
    for (const ScoredSample& scored : scores) {
        if (scored.weight < 1 || counts[scored.label] == max_look_samples) continue;
        const Message message = stored.content(scored.sample);
        std::string opening = opening_of(message);
        if (opening.empty()) continue;
        ++counts[scored.label];
        samples.push_back({scored.label, scored.log_odds, stored.identity(scored.sample),
                           message.subject, std::move(opening)});
    }
    if (std::min(counts[Label::ham], counts[Label::spam]) < SecondLook::min_samples) return {};
    return samples;
}

}  // namespace

bool learn_second_look(const TrainingSession& session) try {
    const ModelStore models = session.store.models();
    const std::optional<ModelRecord> live = models.live();
    const auto encoder = live ? session.store.vectors().encoder() : nullptr;
    if (!encoder) return false;
    std::unique_ptr<SecondLook> earlier = models.second_look(live->info.id);
    if (earlier && earlier->encoder() == encoder->fingerprint()) return true;

    std::vector<LookSample> samples = look_samples_of(session.store);
    if (samples.empty()) return false;
    for (const std::string& id : models.ids()) {
        if (!earlier) earlier = models.second_look(id);
    }
    models.set_second_look(live->info.id,
                           SecondLook::learn(std::move(samples), *encoder, earlier.get()));
    session.share_models();
    return true;
} catch (const Failure& failure) {
    log_warning(std::string("the model gets no second look: ") + failure.what());
    return false;
}

}  // namespace nearword
