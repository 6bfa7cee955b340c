#include "daemon/training/publication.hpp"

#include <cstring>
#include <map>

#include "classifier/model/corrections.hpp"
#include "daemon/log.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/training/influence.hpp"

namespace nearword {
namespace {

// A user's word should flag a copy, but not have it refused at a threshold such as 0.999.
constexpr double user_certainty = 0.995;
constexpr double administrator_certainty = 0.9995;
constexpr double min_correcting_weight = 0.25;
constexpr std::size_t max_corrections_of_one_user = 100;
constexpr std::size_t marks_per_transaction = 500;  // the daemon's log writer waits meanwhile
constexpr std::chrono::seconds log_patience{2};

std::vector<Correction> choose_corrections(const std::vector<Lesson>& lessons) {
    std::vector<Correction> corrections;
    std::map<std::string_view, std::size_t> taken;
    for (const Lesson& lesson : lessons) {
        const Claim& claim = lesson.claim;
        const bool trusted = is_trusted(claim.origin);
        if (lesson.weight < min_correcting_weight || claim.sketch.size() != sizeof(Sketch))
            continue;
        if (!trusted && ++taken[claim.submitter] > max_corrections_of_one_user) continue;
        const double strength = log_odds_of(trusted ? administrator_certainty : user_certainty);
        Correction correction{.log_odds = claim.label == Label::spam ? strength : -strength};
        std::memcpy(&correction.sketch, claim.sketch.data(), sizeof(Sketch));
        corrections.push_back(correction);
        if (corrections.size() == max_corrections) break;
    }
    return corrections;
}

}  // namespace

void publish_corrections(const StateDirectory& state, const TrainingSettings& settings,
                         SampleStore& store) {
    const Transaction one_writer_at_a_time(store.database());
    const std::optional<ModelRecord> live = live_model_record(state);
    std::vector<Lesson> lessons = corrections_after(store, live ? live->revision : 0);
    cap_influence(lessons, settings);
    const std::vector<Correction> corrections = choose_corrections(lessons);
    if (corrections.empty()) {
        std::filesystem::remove(state.corrections());
    } else {
        replace_file(state.corrections(), Corrections::seal(corrections));
    }
}

void mark_decisions(const StateDirectory& state, SampleStore& store,
                    std::span<const SampleId> samples) {
    if (samples.empty() || !std::filesystem::exists(state.decisions())) return;
    try {
        DecisionLog log(state.decisions(), log_patience);
        while (!samples.empty()) {
            const auto some = samples.first(std::min(samples.size(), marks_per_transaction));
            samples = samples.subspan(some.size());
            Transaction transaction(log.database());
            for (const SampleId sample : some) {
                log.set_label(store.identity(sample), label_of(store, sample));
            }
            transaction.commit();
        }
    } catch (const Failure& failure) {
        log_warning(std::string("labels are stored, but the log does not show them: ") +
                    failure.what());
    }
}

}  // namespace nearword
