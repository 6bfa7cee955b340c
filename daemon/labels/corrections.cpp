#include "daemon/labels/corrections.hpp"

#include <cstring>
#include <map>

#include "classifier/model/corrections.hpp"
#include "daemon/labels/influence.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {
namespace {

// A user's word should flag a copy, but not have it refused at a threshold such as 0.999.
constexpr double user_certainty = 0.995;
constexpr double administrator_certainty = 0.9995;
constexpr double min_correcting_weight = 0.25;
constexpr std::size_t max_corrections_of_one_user = 100;

std::vector<Correction> choose_corrections(const std::vector<Example>& examples) {
    std::vector<Correction> corrections;
    std::map<std::string_view, std::size_t> taken;
    for (const Example& example : examples) {
        const bool trusted = example.from_administrator();
        if (example.weight < min_correcting_weight || example.sketch.size() != sizeof(Sketch))
            continue;
        if (!trusted && ++taken[example.submitter] > max_corrections_of_one_user) continue;
        const double strength = log_odds_of(trusted ? administrator_certainty : user_certainty);
        Correction correction{.log_odds = example.label == Label::spam ? strength : -strength};
        std::memcpy(&correction.sketch, example.sketch.data(), sizeof(Sketch));
        corrections.push_back(correction);
        if (corrections.size() == max_corrections) break;
    }
    return corrections;
}

}  // namespace

void publish_corrections(const Store& store, const TrainingSettings& settings) {
    SampleStore samples = store.samples();
    samples.transaction([&] {  // so that publishers take turns
        const std::optional<ModelRecord> live = store.models().live();
        std::vector<Example> examples = samples.corrections_after(live ? live->revision : 0);
        cap_influence(examples, settings);
        const std::vector<Correction> corrections = choose_corrections(examples);
        store.set_corrections(corrections.empty() ? "" : Corrections::seal(corrections));
    });
}

}  // namespace nearword
