#include "classifier/vectors/learning/skip_gram.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>

#include "classifier/support/parallel.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/learning/gradient_step.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

constexpr std::size_t words_per_task = 10'000;
constexpr std::size_t negative_slots = 1 << 20;
constexpr float taught_length = 3;  // about that of the vectors that skip-gram ends with

// Rows that start on cache lines, padded with zeros.
class Matrix {
public:
    Matrix(std::size_t rows, std::size_t dimensions)
        : stride((dimensions + 15) / 16 * 16), values_(rows * stride + 15) {
        void* start = values_.data();
        std::size_t room = values_.size() * sizeof(float);
        first_ = static_cast<float*>(std::align(64, 0, start, room));
    }
    Matrix(const Matrix&) = delete;
    [[nodiscard]] float* row(std::size_t index) const { return first_ + index * stride; }

    const std::size_t stride;

private:
    std::vector<float> values_;
    float* first_;
};

class SkipGram {
public:
    SkipGram(const WordCorpus& corpus, const SkipGramSettings& settings)
        : corpus_(corpus),
          settings_(settings),
          inputs_(corpus.words.size(), settings.dimensions),
          outputs_(corpus.words.size(), settings.dimensions),
          fixed_(corpus.words.size()) {
        std::mt19937_64 random(settings.seed);
        const float reach = 1 / static_cast<float>(settings.dimensions);
        std::uniform_real_distribution<float> small(-reach, reach);
        double roots = 0;
        for (const std::uint32_t count : corpus.counts) roots += std::sqrt(count);
        for (std::uint32_t word = 0; word < corpus.words.size(); ++word) {
            std::ranges::generate(vector_of(word), [&] { return small(random); });
            const double count = corpus.counts[word];
            const double rarity =
                settings.subsampling * static_cast<double>(corpus.text.size()) / count;
            keep_chances_.push_back(rarity == 0 ? 1
                                                : static_cast<float>(std::sqrt(rarity) + rarity));
            const double slots = std::ceil(negative_slots * std::sqrt(count) / roots);
            negatives_.insert(negatives_.end(), static_cast<std::size_t>(slots), word);
        }
    }

    [[nodiscard]] std::span<float> vector_of(std::uint32_t word) const {
        return {inputs_.row(word), static_cast<std::size_t>(settings_.dimensions)};
    }
    void fix(std::uint32_t word) { fixed_[word] = true; }

    // The stretches of text are shuffled, or the last mailbox would have the last word.
    void train(const Progress& progress) const {
        std::vector<std::size_t> starts;
        for (std::size_t at = 0; at < corpus_.text.size(); at += words_per_task)
            starts.push_back(at);
        std::ranges::shuffle(starts, std::mt19937_64(settings_.seed));
        const std::size_t tasks = starts.size() * settings_.epochs;
        const auto work = [&](std::size_t task) {
            const double done = static_cast<double>(task) / static_cast<double>(tasks);
            std::mt19937_64 random(settings_.seed * tasks + task);
            learn_stretch(starts[task % starts.size()],
                          static_cast<float>(settings_.rate * (1 - done)), random);
            progress(done);
        };
        parallel_for(tasks, work, settings_.threads);
        for (std::uint32_t word = 0; word < corpus_.words.size(); ++word) {
            if (!std::ranges::all_of(vector_of(word), is_usable))
                throw Failure(Exit::usage, "the vectors overflowed; lower the learning rate");
        }
    }

private:
    void learn_stretch(std::size_t start, float rate, std::mt19937_64& random) const {
        const std::size_t end = std::min(start + words_per_task, corpus_.text.size());
        std::uniform_real_distribution<float> chance;
        std::vector<std::uint32_t> kept;
        for (std::size_t at = start; at < end; ++at) {
            const std::uint32_t word = corpus_.text[at];
            if (word != WordCorpus::end_of_text && chance(random) < keep_chances_[word])
                kept.push_back(word);
            if (word == WordCorpus::end_of_text || at + 1 == end) {
                learn_text(kept, rate, random);
                kept.clear();
            }
        }
    }

    void learn_text(std::span<const std::uint32_t> text, float rate,
                    std::mt19937_64& random) const {
        std::uniform_int_distribution<std::size_t> any_reach(1, settings_.window);
        std::uniform_int_distribution<std::size_t> any_slot(0, negatives_.size() - 1);
        std::vector<ContextWord> context;
        std::vector<float*> targets;
        for (std::size_t centre = 0; centre < text.size(); ++centre) {
            targets.assign(1, outputs_.row(text[centre]));
            for (std::int64_t drawn = 0; drawn < settings_.negatives; ++drawn) {
                const std::uint32_t negative = negatives_[any_slot(random)];
                if (negative != text[centre]) targets.push_back(outputs_.row(negative));
            }
            context.clear();
            const std::size_t reach = any_reach(random);
            const std::size_t last = std::min(centre + reach, text.size() - 1);
            for (std::size_t at = centre - std::min(centre, reach); at <= last; ++at) {
                if (at != centre) context.push_back({inputs_.row(text[at]), fixed_[text[at]]});
            }
            gradient_step(context, targets, inputs_.stride, rate);
        }
    }

    const WordCorpus& corpus_;
    SkipGramSettings settings_;
    Matrix inputs_;
    Matrix outputs_;
    std::vector<bool> fixed_;
    std::vector<float> keep_chances_;
    std::vector<std::uint32_t> negatives_;  // each word as often as the root of its count
};

FloatTable unpacked(const VectorTable& table) {
    FloatTable copy{.source = std::string(table.source()),
                    .dimensions = table.unpadded_dimensions(),
                    .rules = table.vocabulary().rules()};
    std::vector<float> vector(table.dimensions());
    for (std::uint32_t row = 0; row < table.vocabulary().size(); ++row) {
        table.read_row(row, vector);
        copy.add(table.vocabulary().token(row), std::span(vector).first(copy.dimensions));
    }
    return copy;
}

}  // namespace

FloatTable learn_vectors(const WordCorpus& corpus, const SkipGramSettings& settings,
                         const Progress& progress) {
    const SkipGram learner(corpus, settings);
    learner.train(progress);
    FloatTable table{.source = "skip-gram on local text",
                     .dimensions = static_cast<std::size_t>(settings.dimensions)};
    for (std::uint32_t word = 0; word < corpus.words.size(); ++word)
        table.add({corpus.words[word]}, learner.vector_of(word));
    return table;
}

FloatTable learn_missing_vectors(const VectorTable& base, const WordCorpus& corpus,
                                 SkipGramSettings settings, const Progress& progress) {
    FloatTable table = unpacked(base);
    settings.dimensions = static_cast<std::int64_t>(table.dimensions);
    SkipGram learner(corpus, settings);
    std::vector<float> vector(base.dimensions());
    for (std::uint32_t word = 0; word < corpus.words.size(); ++word) {
        const bool known = base.is_whole_word(corpus.words[word]);
        if (known) learner.fix(word);
        if (!base.embed(corpus.words[word], vector)) continue;
        // What a new word's pieces suggest is a first guess, and so it starts shorter.
        std::ranges::transform(std::span(vector).first(table.dimensions),
                               learner.vector_of(word).begin(),
                               [&](float value) { return known ? taught_length * value : value; });
    }
    learner.train(progress);

    const float usual_length =
        std::sqrt(dot(table.values, table.values) / static_cast<float>(table.tokens.size()));
    constexpr float unlikely = -100;  // so that a unigram tokenizer does not use it as a piece
    for (std::uint32_t word = 0; word < corpus.words.size(); ++word) {
        const std::span<float> learned = learner.vector_of(word);
        if (base.is_whole_word(corpus.words[word]) || !normalise(learned)) continue;
        for (float& value : learned) value *= usual_length;
        table.add({corpus.words[word], false, unlikely}, learned);
    }
    constexpr std::string_view addition = " with local words";
    if (!table.source.ends_with(addition)) table.source += addition;
    return table;
}

}  // namespace nearword
