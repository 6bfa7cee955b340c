#include "daemon/training/second_look_training.hpp"

#include <algorithm>
#include <map>

#include "classifier/vectors/encoder/encoder.hpp"
#include "daemon/log.hpp"
#include "daemon/store/second_look_store.hpp"

namespace nearword {
namespace {

// A label whose influence was capped is left out: here each sample has a whole vote.
std::vector<LookSample> samples_of(const StateDirectory& state, SampleStore& store) {
    std::vector<ScoredSample> scores = out_of_fold_scores(state);
    std::ranges::reverse(scores);
    std::map<Label, std::size_t> counts;
    std::vector<LookSample> samples;
    for (const ScoredSample& scored : scores) {
        if (scored.weight < 1 || counts[scored.label] == max_look_samples) continue;
        const Message message = store.content(scored.sample);
        std::string opening = opening_of(message);
        if (opening.empty()) continue;
        ++counts[scored.label];
        samples.push_back({scored.label, scored.log_odds, store.identity(scored.sample),
                           message.subject, std::move(opening)});
    }
    if (std::min(counts[Label::ham], counts[Label::spam]) < SecondLook::min_samples) return {};
    return samples;
}

std::unique_ptr<SecondLook> open_if_sound(const Path& path) {
    try {
        return std::make_unique<SecondLook>(path);
    } catch (const Failure&) {
        return nullptr;
    }
}

bool learn(const StateDirectory& state, SampleStore& store) {
    const std::optional<ModelRecord> live = live_model_record(state);
    const auto encoder = live ? VectorStore(state.root()).encoder() : nullptr;
    if (!encoder) return false;
    const Path path = second_look_path(state, live->info.id);
    const auto present = open_if_sound(path);
    if (present && present->encoder() == encoder->fingerprint()) return true;

    std::vector<LookSample> samples = samples_of(state, store);
    if (samples.empty()) return false;
    const std::vector<Path> others = second_look_paths(state);
    const auto earlier = others.empty() ? nullptr : open_if_sound(others.front());
    replace_file(path, SecondLook::learn(std::move(samples), *encoder, earlier.get()));
    return true;
}

}  // namespace

bool learn_second_look(const StateDirectory& state, const TrainingLock& /*lock*/,
                       SampleStore& store) {
    try {
        return learn(state, store);
    } catch (const Failure& failure) {
        log_warning(std::string("the model gets no second look: ") + failure.what());
        return false;
    }
}

}  // namespace nearword
