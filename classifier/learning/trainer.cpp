#include "classifier/learning/trainer.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include <fmt/core.h>

#include "classifier/learning/blending.hpp"
#include "classifier/learning/embedding_features.hpp"
#include "classifier/mail/parse.hpp"
#include "classifier/starter/render.hpp"
#include "classifier/support/parallel.hpp"
#include "classifier/vectors/table.hpp"
#include "classifier/words/words.hpp"

namespace nearword {
namespace {

using namespace learning;

constexpr std::size_t folds = 5;
constexpr std::size_t min_to_calibrate = 10;  // messages of each class

using Samples = std::vector<const Sample*>;

// Each fold gets an equal run of each class. A family stays together unless it straddles two runs,
// so that held-out scores are not flattered by near copies.
std::vector<std::size_t> assign_folds(const Samples& sorted, std::size_t ham) {
    std::vector<std::size_t> fold_of(sorted.size());
    for (std::size_t at = 0; at < sorted.size(); ++at) {
        fold_of[at] = at < ham ? at * folds / ham : (at - ham) * folds / (sorted.size() - ham);
    }
    return fold_of;
}

struct CrossValidation {
    Fit whole;
    std::vector<BaseScores> held_out;
};

CrossValidation cross_validate(const Corpus& corpus, const std::vector<std::size_t>& fold_of) {
    CrossValidation result{.held_out = std::vector<BaseScores>(corpus.rows.size())};
    parallel_for(folds + 1, [&](std::size_t fold) {
        Rows rows;
        for (std::size_t at = 0; at < fold_of.size(); ++at) {
            if (fold_of[at] != fold) rows.push_back(&corpus.rows[at]);
        }
        Fit fit = fit_log_ratios(corpus, rows);
        fit_margins(corpus, rows, fit);
        for (std::size_t at = 0; at < fold_of.size(); ++at) {
            if (fold_of[at] == fold)
                result.held_out[at] = base_scores_of(corpus, fit, corpus.rows[at]);
        }
        if (fold == folds) result.whole = std::move(fit);
    });
    return result;
}

std::vector<std::uint64_t> pack_other_terms(const Corpus& corpus, const Fit& fit) {
    std::vector<HashIndex::Entry> entries;
    for (std::size_t other = 0; other < corpus.other_terms.size(); ++other) {
        const auto value =
            std::bit_cast<std::uint32_t>(PackedWeights(fit.terms[corpus.words.size() + other]));
        if (value != 0) entries.push_back({corpus.other_terms.key(other), value});
    }
    return HashIndex::pack(entries);
}

}  // namespace

struct Trainer::State {
    std::shared_ptr<const VectorTable> vectors;
    std::vector<Sample> samples;
    GivenWords given;

    [[nodiscard]] std::size_t count(Label label) const {
        return std::ranges::count(samples, label, &Sample::label);
    }

    void require(Label label) const {
        if (count(label) > 0 ||
            std::ranges::count(given, label, &GivenWords::value_type::second) > 0)
            return;
        throw Failure(Exit::bad_data,
                      fmt::format("there is no {} to learn from: a model needs both ham and spam",
                                  name_of(label)));
    }
};

Trainer::Trainer(std::shared_ptr<const VectorTable> vectors) : state_(std::make_unique<State>()) {
    state_->vectors = std::move(vectors);
}

Trainer::~Trainer() = default;

void Trainer::add(const Message& message, Label label, double weight) {
    state_->samples.emplace_back(message, label, static_cast<float>(weight));
}

void Trainer::add_known_word(std::string_view word, Label label) {
    for (std::string& folded : words_of(word)) {
        // A word given both ways counts as ham, whichever came first.
        Label& known = state_->given.try_emplace(std::move(folded), label).first->second;
        known = std::min(known, label);
    }
}

TrainedModel Trainer::fit() const {
    const State& state = *state_;
    state.require(Label::ham);
    state.require(Label::spam);
    Samples sorted;
    for (const Sample& sample : state.samples) sorted.push_back(&sample);
    std::ranges::sort(sorted, {}, [](const Sample* sample) {
        return std::tuple(sample->label, sample->family, sample->digest, sample->weight);
    });

    ModelParts parts;
    ModelSummary& summary = parts.summary;
    summary.ham = state.count(Label::ham);
    summary.spam = state.count(Label::spam);
    Corpus corpus = read_corpus(sorted, state.given, state.vectors.get());
    EmbeddingFeatures embeddings(corpus, state.vectors.get());
    const auto [fit, held_out] = cross_validate(corpus, assign_folds(sorted, summary.ham));
    summary.signals = fit_signals(corpus.rows);
    summary.blend = std::min(summary.ham, summary.spam) < min_to_calibrate
                        ? uncalibrated_blend
                        : fit_blend(corpus.rows, held_out, summary.signals);
    summary.established = corpus.established;
    summary.learned_words = std::ranges::count_if(
        corpus.words, [](const CorpusWord& word) { return word.messages > 0 || word.is_given; });

    const std::vector<WordEntry> words = embeddings.finish(fit, parts);
    const std::vector<std::uint64_t> terms = pack_other_terms(corpus, fit);
    if (state.vectors) parts.vectors = state.vectors->fingerprint();
    parts.lexicon = corpus.lexicon;
    parts.anagrams = corpus.anagrams;
    parts.words = words;
    parts.terms = terms;

    TrainedModel trained{
        Model::adopt(write_model(parts), [&](const std::string&) { return state.vectors; }),
        std::vector<double>(sorted.size())};
    for (std::size_t at = 0; at < sorted.size(); ++at) {
        trained.out_of_fold[sorted[at] - state.samples.data()] =
            summary.blend.log_odds(held_out[at]) +
            log_odds_of(corpus.rows[at].signals, summary.signals);
    }
    return trained;
}

std::shared_ptr<const Model> Trainer::fit_starter() {
    Trainer trainer(nullptr);
    for (const starter::Record& record : starter::shipped_records()) {
        trainer.add(parse_message(starter::render(record)), record.label);
    }
    const SealedFile file =
        SealedFile::adopt(model_format, std::string(trainer.fit().model->bytes()));
    ModelParts parts = read_model(file);
    parts.summary.ham = parts.summary.spam = 0;
    return Model::adopt(write_model(parts), nullptr);
}

}  // namespace nearword
