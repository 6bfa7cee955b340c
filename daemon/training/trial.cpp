#include "daemon/training/trial.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "classifier/support/ascii.hpp"
#include "daemon/training/dispute.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_polled = 100;  // of a class
constexpr std::size_t min_polled = 5;
constexpr double swapped_share = 0.75;
constexpr double min_reply_share = 0.15;
constexpr double reply_ratio = 3;

constexpr std::size_t max_newest = 1000;
constexpr double min_error_gap = 0.02;  // a share of the samples compared
constexpr double standard_errors = 3;

// The share of an even spread of the administrator's messages of one class that `test` holds for.
template <class Test>
std::optional<double> poll(std::span<const ProposedLabel> labels, Label label, Test test) {
    std::vector<SampleId> samples;
    for (const auto& [sample, claim] : labels) {
        if (claim.label == label && is_trusted(claim.origin)) samples.push_back(sample);
    }
    if (samples.size() < min_polled) return std::nullopt;
    const std::size_t polled = std::min(samples.size(), max_polled);
    double hits = 0;
    for (std::size_t index = 0; index < polled; ++index) {
        hits += test(samples[index * samples.size() / polled]) ? 1 : 0;
    }
    return hits / polled;
}

struct Comparison {
    std::string_view yardstick;
    std::size_t samples = 0;
    double candidate_errors = 0;
    double live_errors = 0;

    void add(bool candidate_wrong, bool live_wrong) {
        ++samples;
        candidate_errors += candidate_wrong ? 1 : 0;
        live_errors += live_wrong ? 1 : 0;
    }

    [[nodiscard]] bool clearly_worse() const {
        const double noise = standard_errors * std::sqrt(candidate_errors + live_errors);
        return candidate_errors - live_errors > std::max(noise, min_error_gap * samples);
    }
};

}  // namespace

std::optional<std::string> evidence_of_swap(SampleStore& store, const Model& live,
                                            std::span<const ProposedLabel> labels) {
    const auto contradicted = [&](Label label) {
        const auto test = [&](SampleId sample) {
            return label_of(store, sample) != label &&
                   contradicts(live, store.content(sample), label);
        };
        return poll(labels, label, test).value_or(0);
    };
    const double ham = contradicted(Label::ham);
    const double spam = ham < swapped_share ? 0 : contradicted(Label::spam);
    if (spam < swapped_share) return std::nullopt;
    return fmt::format(
        "the live model takes {:.0f}% of this ham for spam and {:.0f}% of this spam "
        "for ham",
        100 * ham, 100 * spam);
}

std::optional<std::string> hint_of_swap(SampleStore& store, std::span<const ProposedLabel> labels) {
    const auto is_reply = [&](SampleId sample) {
        const Message message = store.content(sample);
        return !message.header("in-reply-to").empty() ||
               starts_ignoring_case(message.subject, "re:");
    };
    const double spam = poll(labels, Label::spam, is_reply).value_or(0);
    const double ham = poll(labels, Label::ham, is_reply).value_or(1);
    if (spam < min_reply_share || spam < reply_ratio * ham) return std::nullopt;
    return fmt::format("{:.0f}% of this spam but only {:.0f}% of this ham are replies", 100 * spam,
                       100 * ham);
}

std::optional<std::string> objection_to(SampleStore& store, std::span<const Lesson> lessons,
                                        std::span<const double> candidate_out_of_fold,
                                        const Model& live,
                                        const std::vector<ScoredSample>& live_out_of_fold) {
    std::unordered_map<SampleId, const ScoredSample*> learned;
    for (const ScoredSample& score : live_out_of_fold) learned[score.sample] = &score;

    Comparison trusted{"samples that an administrator labelled"};
    Comparison settled{"samples that users labelled earlier"};
    Comparison newest{"newest samples"};
    for (std::size_t index = lessons.size(); index-- > 0;) {
        const Lesson& lesson = lessons[index];
        const double candidate = candidate_out_of_fold[index];
        Label label = lesson.claim.label;
        if (const auto found = learned.find(lesson.sample); found != learned.end()) {
            // A wholesale relabelling is on trial too; only a correction moves the yardstick.
            if (lesson.claim.origin != Origin::administrator) label = found->second->label;
            (is_trusted(lesson.claim.origin) ? trusted : settled)
                .add(contradicts(candidate, label), contradicts(found->second->log_odds, label));
        } else if (newest.samples < max_newest) {
            newest.add(contradicts(candidate, label),
                       contradicts(live, store.content(lesson.sample), label));
        }
    }
    for (const Comparison& comparison : {trusted, settled, newest}) {
        if (!comparison.clearly_worse()) continue;
        return fmt::format("of {} {}, it gets {} wrong where the live model gets {} wrong",
                           comparison.samples, comparison.yardstick, comparison.candidate_errors,
                           comparison.live_errors);
    }
    return std::nullopt;
}

}  // namespace nearword
