#include "classifier/model/term_weights.hpp"

#include <atomic>

#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

// Words outside the lexicon are the only ones that cost a search. Later ones stay neutral.
constexpr std::size_t max_searched_words = 32;

// Gibberish is cheap, and must not make a spam's own language look foreign.
constexpr float unknown_word_weight = 0.25F;

// Recent searches, for each thread: a campaign repeats its strange words.
class SearchCache {
public:
    struct Entry {
        std::uint64_t key = 0;
        Borrowed borrowed;
    };
    Entry& place_of(std::uint64_t key) { return entries_[key % entries_.size()]; }

    // Keeps the entries of one model from those of another.
    static std::uint64_t new_salt() {
        static std::atomic<std::uint64_t> models;
        return ++models * 0x9E3779B97F4A7C15;
    }

private:
    std::vector<Entry> entries_ = std::vector<Entry>(4096);
};

WeightedTerm weighted(const Term& term, std::uint32_t packed) {
    return {std::bit_cast<PackedWeights>(packed).get(), term.group, term.emphasis};
}

void look_up_all(const HashIndex& table, std::span<const Term> terms, WeightedTerm* next) {
    table.find_each(terms, 0, [&](const Term& term, std::uint32_t packed) {
        *next++ = weighted(term, packed);
    });
}

}  // namespace

WeightTables::WeightTables(const ModelParts& parts, const VectorTable* vectors)
    : parts_(parts),
      vectors_(vectors),
      lexicon_{HashIndex(parts.lexicon), parts.summary.established,
               AnagramFilter(parts.anagrams.first<AnagramFilter::size>())},
      cache_salt_(SearchCache::new_salt()) {}

void WeightTables::look_up(const Features& features, bool near_words, TermWeights& weights) const {
    const std::span<const Term> text = features.text_terms();
    const std::size_t words = features.words().size();
    for (const Term& word : features.words()) {
        __builtin_prefetch(parts_.words.data() +
                           std::min<std::size_t>(features.token(word).entry, parts_.words.size()));
    }
    const HashIndex terms(parts_.terms);
    weights.site.resize(text.size() + features.facts().size());
    look_up_all(terms, text.subspan(words), weights.site.data() + words);

    WeightedTerm* next = weights.site.data() + text.size();
    float habits = 3;  // so that a few facts prove nothing
    float new_habits = 0;
    float of_sender = 0;
    terms.find_each(features.facts(), HashIndex::absent,
                    [&](const Term& term, std::uint32_t found) {
                        *next = weighted(term, found == HashIndex::absent ? 0 : found);
                        if (term.group == Group::sender) of_sender += next->weights.log_ratio;
                        if (term.group == Group::header || term.group == Group::structure) {
                            ++habits;
                            new_habits += found == HashIndex::absent ? 1 : 0;
                        }
                        ++next;
                    });
    weights.is_from_ham_sender = of_sender < 0;

    look_up_words(features, near_words && vectors_ != nullptr, weights);
    weights.starter.resize(parts_.starter_terms.empty() ? 0 : text.size());
    if (!weights.starter.empty()) {
        look_up_all(HashIndex(parts_.starter_terms), text, weights.starter.data());
    }
    const bool knows_ham = !parts_.in_ham.empty();
    weights.novel = knows_ham ? ramp(new_habits / habits, 0.12, 0.24) : 0;
    weights.foreign = knows_ham ? foreignness(features, weights) : 0;
}

void WeightTables::look_up_words(const Features& features, bool near_words,
                                 TermWeights& weights) const {
    const std::span<const Term> words = features.words();
    weights.borrowed.assign(words.size(), {});
    thread_local std::vector<std::uint32_t> unknown;
    unknown.clear();
    for (std::uint32_t at = 0; at < words.size(); ++at) {
        weights.site[at] = {{}, Group::word, words[at].emphasis};
        const TextToken& token = features.token(words[at]);
        if (token.entry < parts_.words.size()) {
            const WordEntry& entry = parts_.words[token.entry];
            weights.site[at].weights = entry.own.get();
            if (near_words) weights.borrowed[at] = {entry.borrowed.get(), entry.via};
        } else if (near_words && token.is_word() && unknown.size() < max_searched_words) {
            unknown.push_back(at);
        }
    }
    if (!unknown.empty()) search(features, unknown, weights.borrowed);
    for (std::size_t at = 0; at < words.size(); ++at) {
        weights.site[at].weights += weights.borrowed[at].weights;
    }
}

void WeightTables::search(const Features& features, std::vector<std::uint32_t>& unknown,
                          std::vector<Borrowed>& borrowed) const {
    thread_local SearchCache cache;
    thread_local std::vector<float> vectors;
    thread_local std::vector<Mapping> mappings;
    const std::span<const Term> words = features.words();
    const std::size_t dimensions = vectors_->dimensions();
    vectors.resize(std::max(vectors.size(), unknown.size() * dimensions));
    const auto vector = [&](std::size_t index) {
        return std::span(vectors).subspan(index * dimensions, dimensions);
    };
    const auto cache_key = [&](std::uint32_t at) { return words[at].key ^ cache_salt_; };

    std::size_t count = 0;
    for (const std::uint32_t at : unknown) {
        const std::string_view word = features.tokens().spelling(features.token(words[at]));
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
        borrowed[at] = near.borrow(words[at].key, vector(index), mappings[index]);
        cache.place_of(cache_key(at)) = {cache_key(at), borrowed[at]};
    }
}

// Few of its words were ever in ham, and yet it is no copy of a known spam.
float WeightTables::foreignness(const Features& features, const TermWeights& weights) const {
    float in_ham = full_emphasis;
    float others = 0;
    for (const Term& word : features.words()) {
        const TextToken& token = features.token(word);
        if (token.kind == TokenKind::mark || token.kind == TokenKind::number) continue;
        const bool is_listed = token.entry < parts_.words.size();
        if (is_listed && (parts_.in_ham[token.entry / 8] >> token.entry % 8 & 1U) != 0) {
            in_ham += word.emphasis;
        } else {
            const bool in_spam = is_listed && parts_.words[token.entry].own.get().log_ratio > 0;
            others += word.emphasis * (in_spam ? 1 : unknown_word_weight);
        }
    }
    const double strange = ramp(in_ham / (in_ham + others), 0.7, 0.35);
    if (strange == 0) return 0;
    double pairs = 1;
    double spam_pairs = 0;
    for (const WeightedTerm& term : weights.site) {
        if (term.group != Group::pair) continue;
        ++pairs;
        spam_pairs += term.weights.log_ratio > 0 ? 1 : 0;
    }
    return strange * ramp(spam_pairs / pairs, 0.8, 0.5);
}

}  // namespace nearword
