#include "daemon/cli/training/report.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "classifier/mail/address.hpp"
#include "classifier/support/unicode.hpp"
#include "daemon/store/sample_labels.hpp"
#include "daemon/training/dispute.hpp"

namespace nearword {
namespace {

constexpr double suspect_certainty = 0.95;
constexpr std::size_t max_shown_bytes = 60;

std::string shown(std::string_view text) { return printable(shortened(text, max_shown_bytes)); }

// After a refused promotion, the wrong labels are among those that the live model never learned.
std::vector<ScoredSample> suspects_in(const StateDirectory& state, SampleStore& store) {
    std::unordered_map<SampleId, ScoredSample> learned;
    for (const ScoredSample& score : out_of_fold_scores(state)) learned[score.sample] = score;
    const std::shared_ptr<const Model> referee = referee_of(state);
    std::vector<ScoredSample> suspects;
    for (const Lesson& lesson : all_lessons(store)) {
        ScoredSample score{.sample = lesson.sample, .label = lesson.claim.label};
        if (const auto found = learned.find(lesson.sample); found != learned.end()) {
            score.log_odds = found->second.log_odds;
            const bool firm = std::abs(score.log_odds) >= log_odds_of(suspect_certainty);
            if (!firm && found->second.label == score.label) continue;
        } else if (referee) {
            score.log_odds = referee->judge(store.content(lesson.sample), {.evidence = 0}).log_odds;
        } else {
            continue;
        }
        if (contradicts(score.log_odds, score.label)) suspects.push_back(score);
    }
    return suspects;
}

}  // namespace

std::string summary_of(std::map<LabelOutcome, std::size_t> outcomes) {
    using enum LabelOutcome;
    for (const LabelOutcome always : {learned, relabelled, duplicate}) outcomes.emplace(always, 0);
    std::string summary;
    for (const auto& [outcome, count] : outcomes) {
        summary += fmt::format("{}{} {}", summary.empty() ? "" : ", ", name_of(outcome), count);
    }
    return summary;
}

std::string summary_of(const ModelInfo& info) {
    return fmt::format("{} ham, {} spam, {} words, {}", info.ham, info.spam, info.words,
                       info.vectors.empty() ? "no near words" : "near words");
}

void report_written(const std::string& file, std::string_view what) {
    if (file == "-") return fmt::print(stderr, "Wrote {} to standard output.\n", what);
    fmt::print("Wrote {} to {}.\n", what, printable(file));
}

void print_retraining(const StateDirectory& state, const Retraining& retraining) {
    for (const auto& [submitter, labels] : retraining.capped) {
        fmt::print("{} labels from {} count for less or nothing: too many contradict the model.\n",
                   labels, printable(submitter));
    }
    if (!retraining.model) {
        const std::optional<ModelRecord> live = live_model_record(state);
        if (!live) return fmt::print("No model: {}.\n", retraining.reason);
        return fmt::print("No new model: {}; {} stays live.\n", retraining.reason, live->info.id);
    }
    const ModelInfo& info = retraining.model->info();
    fmt::print("Model {} is {} ({}).\n", info.id,
               retraining.outcome == Retraining::Outcome::promoted ? "live" : "up to date",
               summary_of(info));
    if (!info.learned_enough()) fmt::print("Note: {}.\n", shortfall_of(info));
}

bool print_suspects(const StateDirectory& state, SampleStore& store, std::size_t limit) {
    std::vector<ScoredSample> suspects = suspects_in(state, store);
    if (suspects.empty()) return false;
    std::ranges::sort(suspects, std::greater(),
                      [](const ScoredSample& score) { return std::abs(score.log_odds); });
    fmt::print("Labels that look wrong: {}. `nearword learn spam|ham --id ID` corrects one{}.\n",
               suspects.size(),
               suspects.size() > limit ? "; `nearword model suspects` lists all" : "");
    suspects.resize(std::min(suspects.size(), limit));
    for (const ScoredSample& suspect : suspects) {
        const Message message = store.content(suspect.sample);
        fmt::print("  {}  labelled {:4}  {}  {}\n", store.identity(suspect.sample),
                   name_of(suspect.label), shown(parse_address(message.header("from")).address),
                   shown(message.subject));
    }
    return true;
}

}  // namespace nearword
