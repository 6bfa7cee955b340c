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
    std::vector<Share> shares;
    shares.reserve(weights.site.size() + weights.borrowed.size());
    const auto add = [&](std::uint32_t term, Group group, double weight) {
        if (weight != 0) shares.push_back({static_cast<float>(weight), term, group});
    };
    for (std::uint32_t term = 0; term < weights.site.size(); ++term) {
        Weights own = weights.site[term];
        if (term < weights.borrowed.size()) {
            const Weights& borrowed = weights.borrowed[term].weights;
            own += {-borrowed.margin, -borrowed.log_ratio};
            add(term, Group::near_word, blend.weighted_sum(text.site.share(term, borrowed)));
        }
        double weight = blend.weighted_sum(text.site.share(term, own));
        if (term < weights.starter.size()) {
            const BaseScores share = text.starter.share(term, weights.starter[term]);
            weight += starter_factor * starter_blend.weighted_sum(share);
        }
        add(term, text.features.term(term).group, weight);
    }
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
    ByGroup<double> rest;
    for (auto share = shares.begin(); share != shares.end(); ++share) {
        if (share < strongest_end) {
            evidence.push_back(describe(*share, model, text));
        } else {
            rest[share->group <= Group::subject ? Group::word : share->group] += share->weight;
        }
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
