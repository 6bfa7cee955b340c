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
    {"words", "words", "words", "headers", "links", "structure", "near words"}};

std::vector<Share> shares_of(const TermWeights& weighted, const TermScorer& scorer, Blend blend) {
    blend.bias = 0;
    std::vector<Share> shares;
    shares.reserve(weighted.terms.size() + weighted.borrowed.size());
    const auto add = [&](std::uint32_t term, Group group, const Weights& weights) {
        if (weights.margin == 0 && weights.log_ratio == 0) return;
        shares.push_back(
            {static_cast<float>(blend.log_odds(scorer.share(term, weights))), term, group});
    };
    for (std::uint32_t term = 0; term < weighted.terms.size(); ++term) {
        Weights own = weighted.terms[term].weights;
        if (term < weighted.borrowed.size()) {
            // A word borrows a log ratio only if it has none, so the two shares add up exactly.
            const Weights& borrowed = weighted.borrowed[term].weights;
            own = {own.margin - borrowed.margin, own.log_ratio - borrowed.log_ratio};
            add(term, Group::near_word, borrowed);
        }
        add(term, weighted.terms[term].group, own);
    }
    return shares;
}

Evidence describe(const Share& share, const ModelParts& model, const Features& features,
                  const TermWeights& weighted) {
    const Term& term = features.terms()[share.term];
    Evidence evidence{std::string(group_names[share.group]), features.description(term),
                      share.weight};
    if (share.group == Group::near_word) {
        const std::uint16_t via = weighted.borrowed[share.term].via;
        if (via < model.anchors.size()) evidence.via = model.anchor_word(via);
    } else if (share.group == Group::word && features.token(term).disguise != Disguise::none) {
        evidence.group = "disguises";
        evidence.feature.append(" (").append(name_of(features.token(term).disguise)) += ')';
    }
    return evidence;
}

}  // namespace

std::vector<Evidence> explain(const ModelParts& model, const Features& features,
                              const TermWeights& weighted, const TermScorer& scorer,
                              std::size_t limit) {
    std::vector<Share> shares = shares_of(weighted, scorer, model.summary.blend);
    const auto strongest_end =
        shares.begin() + static_cast<std::ptrdiff_t>(std::min(limit, shares.size()));
    std::ranges::partial_sort(shares, strongest_end, std::greater{},
                              [](const Share& share) { return std::abs(share.weight); });

    std::vector<Evidence> evidence;
    ByGroup<double> rest;
    for (auto share = shares.begin(); share != shares.end(); ++share) {
        if (share < strongest_end) {
            evidence.push_back(describe(*share, model, features, weighted));
        } else {
            rest[share->group <= Group::subject ? Group::word : share->group] += share->weight;
        }
    }
    const auto add = [&](std::string_view group, std::string_view feature, double weight) {
        if (weight != 0) evidence.push_back({std::string(group), std::string(feature), weight});
    };
    for (std::size_t group = 0; group < group_count; ++group) {
        add(group_names.values.at(group), "(all others)", rest.values.at(group));
    }
    for (std::size_t signal = 0; signal < signal_facts.size(); ++signal) {
        if (!features.signals()[signal]) continue;
        add(signal_facts.at(signal).group, signal_facts.at(signal).text,
            model.summary.signals.at(signal));
    }
    add("baseline", "(any message)", model.summary.blend.bias);
    std::ranges::stable_sort(evidence, std::greater{},
                             [](const Evidence& piece) { return std::abs(piece.weight); });
    return evidence;
}

}  // namespace nearword
