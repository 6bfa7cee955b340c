#include "classifier/model/scorer.hpp"

#include <optional>

#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t min_passage_tokens = 30;

// In log ratios. A passage is scored only if it is this spammy, and the rest this much not.
constexpr float min_passage_sum = 5;
constexpr float min_padding_sum = 15;

float bounded_ratio(const TermWeights& weights, std::size_t term) {
    return std::clamp(weights.site[term].weights.log_ratio, -3.0F, 3.0F);
}

double subject_ratio(const Features& features, const TermWeights& weights) {
    const std::size_t count = features.body().first;
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at) {
        sum += bounded_ratio(weights, features.terms_of_token(at).word);
    }
    return sum / std::sqrt(count + 1);
}

// The bias was set on languages that the starter corpus has, and must not count against others.
double starter_log_odds(const TermWeights& weights, const TermScorer& starter) {
    if (weights.starter.empty()) return 0;
    const auto words = std::span(weights.starter).first(weights.borrowed.size());
    const double known = std::ranges::count_if(
        words, [](const WeightedTerm& word) { return word.weights.log_ratio != 0; });
    return starter_blend.weighted_sum(starter.scores()) +
           starter_blend.bias * ramp(known / (words.size() + 5), 0.15, 0.45);
}

// The run of the body whose log ratios have the greatest sum, unless that could change nothing.
std::optional<TokenRange> spammiest_passage(const Features& features, const TermWeights& weights) {
    const TokenRange body = features.body();
    thread_local std::vector<float> sums;  // of the first 0, 1, 2... tokens
    sums.assign(1, 0);
    for (std::size_t at = body.first; at < body.last; ++at) {
        const auto [word, pair] = features.terms_of_token(at);
        sums.push_back(sums.back() + bounded_ratio(weights, word) +
                       bounded_ratio(weights, pair) / 2);
    }
    TokenRange best;
    const auto sum_of = [&](TokenRange range) { return sums[range.last] - sums[range.first]; };
    for (std::size_t first = 0, last = min_passage_tokens; last < sums.size(); ++last) {
        if (sums[last - min_passage_tokens] < sums[first]) first = last - min_passage_tokens;
        if (sum_of({first, last}) > sum_of(best)) best = {first, last};
    }
    if (sum_of(best) < min_passage_sum || sum_of(best) - sums.back() < min_padding_sum)
        return std::nullopt;
    return TokenRange{body.first + best.first, body.first + best.last};
}

class MessageScorer {
public:
    MessageScorer(const WeightTables& tables, const Message& message, bool near_words,
                  const Scorer::Visit& visit)
        : tables_(tables), message_(message), near_words_(near_words), visit_(visit) {}

    void score_all() {
        features_.read(message_, message_.text, tables_.lexicon());
        identity_ = identity_facts(message_, features_.tokens());
        visible_tokens_ = features_.body().size();
        const bool parts_disagree =
            features_.signals()[static_cast<std::size_t>(Signal::parts_disagree)];
        score_terms(TextSource::visible, false);
        // What a known sender writes may well quote or advertise something.
        wants_passages_ = !weights_.is_from_ham_sender;
        score_passage(TextSource::visible);
        if (wants_passages_) score_text(TextSource::visible, unread_middle(message_.text));
        if (goes_on_ && !message_.certain_text.empty()) {
            features_.read(message_, message_.certain_text, tables_.lexicon());
            score_terms(TextSource::certain, false);
            score_passage(TextSource::certain);
        }
        score_text(TextSource::hidden, message_.hidden_text);
        score_text(TextSource::attached, message_.attached_text);
        if (parts_disagree) score_text(TextSource::alternative, message_.alternative_text);
    }

private:
    // A text that is longer than the visible one is the real message. Any other is a passage.
    void score_text(TextSource source, std::string_view text) {
        while (goes_on_ && text.size() > 2 * std::min(visible_tokens_, min_passage_tokens)) {
            const std::string_view piece = shortened(text, max_read_bytes);
            text.remove_prefix(piece.size());
            features_.read(message_, piece, tables_.lexicon());
            const std::size_t tokens = features_.body().size();
            const bool is_passage = source == TextSource::visible || tokens <= visible_tokens_;
            if (is_passage && (!wants_passages_ || tokens < min_passage_tokens)) continue;
            score_terms(source, is_passage);
            score_passage(source);
        }
    }

    void score_passage(TextSource source) {
        if (!goes_on_ || !wants_passages_) return;
        if (const auto passage = spammiest_passage(features_, weights_)) {
            features_.keep_only(*passage);
            score_terms(source, true);
        }
    }

    void score_terms(TextSource source, bool is_passage) {
        tables_.look_up(features_, near_words_, weights_);
        const TermScorer site(weights_.site, features_.scales());
        const TermScorer starter(weights_.starter, features_.scales());
        goes_on_ = visit_(
            {{site.scores(), starter_log_odds(weights_, starter), identity_, features_.signals(),
              subject_ratio(features_, weights_), features_.words().size(), weights_.foreign,
              weights_.novel, source, is_passage},
             features_,
             weights_,
             site,
             starter});
    }

    static inline thread_local Features features_;
    static inline thread_local TermWeights weights_;
    const WeightTables& tables_;
    const Message& message_;
    bool near_words_;
    const Scorer::Visit& visit_;
    Identity identity_;
    std::size_t visible_tokens_ = 0;
    bool wants_passages_ = true;
    bool goes_on_ = true;
};

}  // namespace

void Scorer::score(const Message& message, bool near_words, const Visit& visit) const {
    MessageScorer(tables_, message, near_words, visit).score_all();
}

}  // namespace nearword
