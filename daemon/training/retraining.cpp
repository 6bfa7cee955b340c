#include "daemon/training/retraining.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "classifier/learning/trainer.hpp"
#include "classifier/support/hash.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/training/dispute.hpp"
#include "daemon/training/influence.hpp"
#include "daemon/training/publication.hpp"
#include "daemon/training/second_look_training.hpp"
#include "daemon/training/trial.hpp"

namespace nearword {
namespace {

using Outcome = Retraining::Outcome;

struct Syllabus {
    std::int64_t revision = 0;
    std::vector<Lesson> lessons;  // none of weight 0
    std::vector<LabelledWord> words;
    std::map<std::string, std::size_t> capped;
};

// Whoever gave all the labels has nobody to harm.
void weigh(Syllabus& syllabus, const TrainingSettings& settings) {
    std::vector<Lesson>& lessons = syllabus.lessons;
    const auto submitter = [](const Lesson& lesson) -> auto& { return lesson.claim.submitter; };
    if (std::ranges::adjacent_find(lessons, std::not_equal_to(), submitter) == lessons.end())
        return;
    cap_influence(lessons, settings);
    for (const Lesson& lesson : lessons) {
        if (lesson.weight < 1) ++syllabus.capped[lesson.claim.submitter];
    }
    std::erase_if(lessons, [](const Lesson& lesson) { return lesson.weight == 0; });
}

Syllabus syllabus_of(SampleStore& store, const TrainingSettings& settings) {
    Syllabus syllabus{store.revision(), all_lessons(store), store.known_words()};
    weigh(syllabus, settings);
    return syllabus;
}

std::string missing_class(const Syllabus& syllabus) {
    std::map<Label, std::size_t> counts;
    for (const Lesson& lesson : syllabus.lessons) ++counts[lesson.claim.label];
    for (const LabelledWord& word : syllabus.words) ++counts[word.label];
    if (counts.empty()) return "there is no ham and no spam to learn from yet";
    if (counts.size() > 1) return {};
    const auto& [present, count] = *counts.begin();
    return fmt::format(
        "only one class: {0} {1} stored but no {2}; a model needs both, so add some "
        "with `nearword train --{2} PATH`",
        count, name_of(present), present == Label::ham ? "spam" : "ham");
}

std::uint64_t recipe_of(const Syllabus& syllabus, const VectorTable* vectors) {
    std::uint64_t recipe = hash_of(vectors != nullptr ? vectors->fingerprint() : "");
    recipe = hash_of(NEARWORD_VERSION, recipe);
    for (const Lesson& lesson : syllabus.lessons) {
        // A correction that is repeated changes no label, but must still leave the overlay.
        const std::array<std::int64_t, 5> parts{
            lesson.sample, lesson.checksum, static_cast<int>(lesson.claim.label),
            std::bit_cast<std::int64_t>(lesson.weight),
            is_correction(lesson.claim.origin) ? lesson.revision : 0};
        recipe = hash_of(bytes_of(parts), recipe);
    }
    for (const auto& [word, label] : syllabus.words) {
        recipe = hash_of(name_of(label), hash_of(word, recipe));
    }
    return recipe;
}

TrainedModel fit(SampleStore& store, const Syllabus& syllabus, const RetrainingOptions& options) {
    Trainer trainer(options.vectors);
    double done = 0;
    for (const Lesson& lesson : syllabus.lessons) {
        trainer.add(store.content(lesson.sample), lesson.claim.label, lesson.weight);
        if (options.progress) options.progress(++done / syllabus.lessons.size());
    }
    for (const auto& [word, label] : syllabus.words) trainer.add_known_word(word, label);
    return trainer.fit();
}

// Users' labels that came before there was a model to ask are judged by the fit itself.
std::vector<Lesson> judge_unjudged(const Syllabus& syllabus, const TrainedModel& trained) {
    std::vector<Lesson> judged;
    if (!trained.model->info().learned_enough()) return judged;
    for (std::size_t index = 0; index < syllabus.lessons.size(); ++index) {
        const Claim& claim = syllabus.lessons[index].claim;
        if (is_trusted(claim.origin) || claim.disputed.has_value()) continue;
        judged.emplace_back(syllabus.lessons[index]).claim.disputed =
            contradicts(trained.out_of_fold[index], claim.label);
    }
    return judged;
}

std::vector<ScoredSample> scores_of(const Syllabus& syllabus, const TrainedModel& trained) {
    std::vector<ScoredSample> scores;
    for (const Lesson& lesson : syllabus.lessons) {
        scores.push_back({lesson.sample, lesson.arrived, trained.out_of_fold[scores.size()],
                          lesson.claim.label, static_cast<float>(lesson.weight)});
    }
    std::ranges::stable_sort(scores, {}, &ScoredSample::arrived);
    return scores;
}

struct Candidate {
    Retraining result;
    Provenance provenance;
    std::vector<Lesson> newly_judged;
};

Candidate prepare(const StateDirectory& state, SampleStore& store, const TrainingSettings& settings,
                  const RetrainingOptions& options) {
    const ReadTransaction snapshot(store.database());  // corrections arrive while we fit
    const Syllabus syllabus = syllabus_of(store, settings);
    if (std::string missing = missing_class(syllabus); !missing.empty()) {
        return {{Outcome::class_missing, std::move(missing)}};
    }
    const std::uint64_t recipe = recipe_of(syllabus, options.vectors.get());
    const std::shared_ptr<const Model> live =
        options.force ? nullptr : Snapshot::load(state)->model();
    const std::optional<ModelRecord> record = live_model_record(state);
    if (live && record && record->recipe == recipe) {
        return {{Outcome::unchanged, {}, live, syllabus.capped}};
    }
    if (live && record && record->imported()) {
        return {
            {Outcome::refused, "the live model was imported, and these samples did not make it"}};
    }
    const TrainedModel trained = fit(store, syllabus, options);
    Candidate candidate{{Outcome::promoted, {}, trained.model, syllabus.capped},
                        {syllabus.revision, recipe, scores_of(syllabus, trained)},
                        judge_unjudged(syllabus, trained)};
    if (!live || !live->info().learned_enough()) return candidate;
    if (auto objection = objection_to(store, syllabus.lessons, trained.out_of_fold, *live,
                                      out_of_fold_scores(state))) {
        candidate.result = {Outcome::refused, std::move(*objection), nullptr, syllabus.capped};
    }
    return candidate;
}

// True if the disputes change what is to be learned.
bool store_disputes(SampleStore& store, const Candidate& candidate,
                    const TrainingSettings& settings, const VectorTable* vectors) {
    if (candidate.newly_judged.empty()) return false;
    Transaction transaction(store.database());
    for (const Lesson& lesson : candidate.newly_judged) note_dispute(store, lesson);
    transaction.commit();
    return recipe_of(syllabus_of(store, settings), vectors) != candidate.provenance.recipe;
}

}  // namespace

Retraining retrain(const StateDirectory& state, const TrainingLock& lock, SampleStore& store,
                   const TrainingSettings& settings, const RetrainingOptions& options) {
    Candidate candidate = prepare(state, store, settings, options);
    if (store_disputes(store, candidate, settings, options.vectors.get())) {
        candidate = prepare(state, store, settings, options);
    }
    if (candidate.result.outcome == Outcome::promoted) {
        promote_model(state, lock, *candidate.result.model, candidate.provenance,
                      settings.keep_models);
    }
    publish_corrections(state, settings, store);
    learn_second_look(state, lock, store);
    return candidate.result;
}

}  // namespace nearword
