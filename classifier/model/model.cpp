#include "classifier/model/model.hpp"

#include <vector>

#include "classifier/hashing/hash.hpp"
#include "classifier/model/evidence.hpp"
#include "classifier/model/model_file.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

// Words outside the lexicon are the only ones that cost a search. Later ones stay neutral.
constexpr std::size_t max_searched_words = 32;

// Recent searches, for each thread: a campaign repeats its strange words.
class SearchCache {
public:
    struct Entry {
        std::uint64_t key = 0;
        Borrowed borrowed;
    };
    Entry& place_of(std::uint64_t key) { return entries_[key % entries_.size()]; }

private:
    std::vector<Entry> entries_ = std::vector<Entry>(4096);
};

class MappedModel final : public Model {
public:
    MappedModel(SealedFile file, const FindVectors& find_vectors)
        : file_(std::move(file)),
          parts_(read_model(file_)),
          lexicon_{HashIndex(parts_.lexicon), parts_.summary.established,
                   AnagramFilter(parts_.anagrams.first<AnagramFilter::size>())},
          terms_(parts_.terms),
          info_{to_hex(file_.checksum()).substr(0, 12), std::string(parts_.vectors),
                parts_.summary.ham, parts_.summary.spam, parts_.summary.learned_words} {
        if (info_.vectors.empty()) return;
        vectors_ = find_vectors(info_.vectors);
        file_.require(vectors_ && vectors_->dimensions() == parts_.summary.dimensions,
                      "it was trained with other vectors");
    }

    [[nodiscard]] const ModelInfo& info() const override { return info_; }
    [[nodiscard]] std::string_view bytes() const override { return file_.bytes(); }
    [[nodiscard]] const std::shared_ptr<const VectorTable>& vectors() const override {
        return vectors_;
    }

    [[nodiscard]] Verdict judge(const Message& message,
                                const JudgeOptions& options) const override {
        thread_local Features features;
        thread_local TermWeights weighted;
        features.read(message, lexicon_);
        weigh(features, options.near_words && vectors_, weighted);
        const TermScorer scorer(weighted.terms, features.scales());
        Verdict verdict{.log_odds = parts_.summary.blend.log_odds(scorer.scores()) +
                                    log_odds_of(features.signals(), parts_.summary.signals),
                        .learned_enough = info_.learned_enough()};
        if (options.evidence > 0) {
            verdict.evidence = explain(parts_, features, weighted, scorer, options.evidence);
        }
        return verdict;
    }

    [[nodiscard]] std::vector<KnownWord> known_words(std::size_t limit) const override {
        std::vector<KnownWord> words;
        for (std::size_t anchor = 0; anchor < std::min(limit, parts_.anchors.size()); ++anchor) {
            words.push_back(
                {std::string(parts_.anchor_word(anchor)), parts_.anchors[anchor].log_ratio});
        }
        return words;
    }

private:
    void weigh(const Features& features, bool near_words, TermWeights& weighted) const {
        const std::span<const Term> terms = features.terms();
        const std::span<const Term> words = features.words();
        for (const Term& word : words) {
            __builtin_prefetch(
                parts_.words.data() +
                std::min<std::size_t>(features.token(word).entry, parts_.words.size()));
        }
        weighted.terms.resize(terms.size());
        WeightedTerm* next = weighted.terms.data() + words.size();
        terms_.find_each(
            terms.subspan(words.size()), 0, [&](const Term& term, std::uint32_t packed) {
                *next++ = {std::bit_cast<PackedWeights>(packed).get(), term.group, term.emphasis};
            });

        weighted.borrowed.assign(words.size(), {});
        thread_local std::vector<std::uint32_t> unknown;
        unknown.clear();
        for (std::uint32_t at = 0; at < words.size(); ++at) {
            weighted.terms[at] = {{}, Group::word, words[at].emphasis};
            const TextToken& token = features.token(words[at]);
            if (token.entry < parts_.words.size()) {
                const WordEntry& entry = parts_.words[token.entry];
                weighted.terms[at].weights = entry.own.get();
                if (near_words) weighted.borrowed[at] = {entry.borrowed.get(), entry.via};
            } else if (near_words && token.is_word() && unknown.size() < max_searched_words) {
                unknown.push_back(at);
            }
        }
        if (!unknown.empty()) search(features, unknown, weighted.borrowed);
        for (std::size_t at = 0; at < weighted.borrowed.size(); ++at) {
            weighted.terms[at].weights.margin += weighted.borrowed[at].weights.margin;
            weighted.terms[at].weights.log_ratio += weighted.borrowed[at].weights.log_ratio;
        }
    }

    void search(const Features& features, std::vector<std::uint32_t>& unknown,
                std::vector<Borrowed>& borrowed) const {
        thread_local SearchCache cache;
        thread_local std::vector<float> vectors;
        thread_local std::vector<Mapping> mappings;
        const std::size_t dimensions = vectors_->dimensions();
        vectors.resize(std::max(vectors.size(), unknown.size() * dimensions));
        const auto vector = [&](std::size_t index) {
            return std::span(vectors).subspan(index * dimensions, dimensions);
        };
        const auto cache_key = [&](std::uint32_t at) {
            return features.terms()[at].key ^ file_.checksum();
        };

        std::size_t count = 0;
        for (const std::uint32_t at : unknown) {
            const std::string_view word =
                features.tokens().spelling(features.token(features.terms()[at]));
            if (const auto& cached = cache.place_of(cache_key(at)); cached.key == cache_key(at)) {
                borrowed[at] = cached.borrowed;
            } else if (embed_content_word(*vectors_, word, vector(count))) {
                unknown[count++] = at;
            }
        }
        const NearWords near = parts_.near_words();
        mappings.resize(count);
        near.map(std::span(vectors).first(count * dimensions), mappings);
        for (std::size_t index = 0; index < count; ++index) {
            const std::uint32_t at = unknown[index];
            borrowed[at] = near.borrow(features.terms()[at].key, vector(index), mappings[index]);
            cache.place_of(cache_key(at)) = {cache_key(at), borrowed[at]};
        }
    }

    SealedFile file_;
    ModelParts parts_;
    Lexicon lexicon_;
    HashIndex terms_;
    ModelInfo info_;
    std::shared_ptr<const VectorTable> vectors_;
};

}  // namespace

std::shared_ptr<const Model> Model::open(const Path& path, const FindVectors& find_vectors) {
    return std::make_shared<MappedModel>(SealedFile::open(model_format, path), find_vectors);
}

std::shared_ptr<const Model> Model::adopt(std::string bytes, const FindVectors& find_vectors) {
    return std::make_shared<MappedModel>(SealedFile::adopt(model_format, std::move(bytes)),
                                         find_vectors);
}

std::shared_ptr<const Model> Model::view(std::string_view bytes) {
    return std::make_shared<MappedModel>(SealedFile::view(model_format, bytes), nullptr);
}

}  // namespace nearword
