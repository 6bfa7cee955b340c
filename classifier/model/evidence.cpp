#include "classifier/model/evidence.hpp"

#include <algorithm>

namespace nearword {
namespace {

struct Share {
    float weight;
    std::uint32_t term;
    Group group;  // near_word for what a word borrowed
};

constexpr ByGroup<std::string_view> group_names{
    {"words", "words", "words", "headers", "links", "structure", "sender's habits", "near words"}};

constexpr std::array<std::string_view, 5> source_names{
    "the text", "the text that every reader sees", "the hidden text", "the plain part",
    "an attachment"};

std::vector<Share> shares_of(const ScoredText& text, const Blend& blend, double starter_factor) {
    const TermWeights& weights = text.weights;
    std::vector<float> of_terms(weights.site.size());
    text.site.add_shares(blend, 1, of_terms);
    text.starter.add_shares(starter_blend, starter_factor, of_terms);
    std::vector<Share> shares(weights.borrowed.size() + of_terms.size() + 1);
    Share* next = shares.data();
    const auto add = [&](Share share) {
        *next = share;
        next += share.weight != 0 ? 1 : 0;
    };
    for (std::uint32_t word = 0; word < weights.borrowed.size(); ++word) {
        const float borrowed =
            blend.weighted_sum(text.site.share(word, weights.borrowed[word].weights));
        add({borrowed, word, Group::near_word});
        // All that may be left of an unknown word's share is an error of rounding.
        of_terms[word] -= borrowed;
        if (std::abs(of_terms[word]) < 1e-5F * std::abs(borrowed)) of_terms[word] = 0;
    }
    for (std::uint32_t term = 0; term < of_terms.size(); ++term) {
        add({of_terms[term], term, text.features.term(term).group});
    }
    shares.resize(next - shares.data());
    return shares;
}

Evidence describe(const Share& share, const ModelParts& model, const ScoredText& text) {
    const Features& features = text.features;
    const Term& term = features.term(share.term);
    Evidence evidence{std::string(group_names[share.group]), features.description(term),
                      share.weight};
    if (share.group == Group::near_word) {
        const std::uint16_t via = text.weights.borrowed[share.term].via;
        if (via < model.anchors.size()) evidence.via = model.anchor_word(via);
    } else if (share.group == Group::word && features.token(term).disguise != Disguise::none) {
        evidence.group = "disguises";
        evidence.feature.append(" (").append(name_of(features.token(term).disguise)) += ')';
    }
    return evidence;
}

void add_piece(std::vector<Evidence>& evidence, std::string_view group, std::string_view feature,
               double weight) {
    if (std::abs(weight) > 1e-9)
        evidence.push_back({std::string(group), std::string(feature), weight});
}

std::vector<Evidence> of_terms(const ModelParts& model, const ScoredText& text, const Score& score,
                               std::size_t limit) {
    std::vector<Share> shares =
        shares_of(text, model.summary.calibration.site, score.starter_factor);
    const auto strongest_end =
        shares.begin() + static_cast<std::ptrdiff_t>(std::min(limit, shares.size()));
    std::ranges::partial_sort(shares, strongest_end, std::greater{},
                              [](const Share& share) { return std::abs(share.weight); });
    std::vector<Evidence> evidence;
    evidence.reserve(strongest_end - shares.begin() + 2 * group_count);
    for (auto share = shares.begin(); share != strongest_end; ++share) {
        evidence.push_back(describe(*share, model, text));
    }
    ByGroup<double> rest;
    for (auto share = strongest_end; share != shares.end();) {
        const Group group = share->group;
        double sum = 0;
        for (; share != shares.end() && share->group == group; ++share) sum += share->weight;
        rest[group <= Group::subject ? Group::word : group] += sum;
    }
    for (std::size_t group = 0; group < group_count; ++group) {
        add_piece(evidence, group_names.values.at(group), "(all others)", rest.values.at(group));
    }
    return evidence;
}

}  // namespace

std::vector<Evidence> explain(const ModelParts& model, const ScoredText& text, const Score& score,
                              std::size_t limit) {
    const Calibration& calibration = model.summary.calibration;
    const Predictors& predictors = text.predictors;
    std::vector<Evidence> evidence = of_terms(model, text, score, limit);
    for (std::size_t signal = 0; signal < signal_facts.size(); ++signal) {
        if (!predictors.signals[signal]) continue;
        add_piece(evidence, signal_facts.at(signal).group, signal_facts.at(signal).text,
                  calibration.signals.at(signal));
    }
    for (std::size_t fact = 0; fact < identity_priors.size(); ++fact) {
        if (!predictors.identity[fact]) continue;
        add_piece(evidence, "identity", identity_priors.at(fact).text,
                  score.identity_factor * identity_priors.at(fact).log_odds);
    }
    add_piece(evidence, "unfamiliar", "mail of this kind may never have been learned",
              score.unfamiliar);
    if (predictors.is_passage || predictors.source != TextSource::visible) {
        std::string scope = predictors.is_passage ? "judged by a passage of " : "judged by ";
        scope += source_names.at(static_cast<std::size_t>(predictors.source));
        evidence.push_back({"scope", std::move(scope), score.passage});
    }
    const double starter_bias =
        predictors.starter - starter_blend.weighted_sum(text.starter.scores());
    add_piece(evidence, "baseline", "(any message)",
              calibration.site.bias + score.starter_factor * starter_bias);
    std::ranges::stable_sort(evidence, std::greater{},
                             [](const Evidence& piece) { return std::abs(piece.weight); });
    return evidence;
}

}  // namespace nearword
