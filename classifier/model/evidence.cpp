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

std::vector<Share> shares_of(const Weighing& weighing, const TermTally& tally, Blend blend) {
    blend.bias = 0;
    std::vector<Share> shares;
    shares.reserve(weighing.terms.size() + weighing.borrowed.size());
    const auto add = [&](std::uint32_t term, Group group, const Weights& weights) {
        if (weights.margin == 0 && weights.lean == 0) return;
        shares.push_back(
            {static_cast<float>(blend.log_odds(tally.share(term, weights))), term, group});
    };
    for (std::uint32_t term = 0; term < weighing.terms.size(); ++term) {
        Weights own = weighing.terms[term].weights;
        if (term < weighing.borrowed.size()) {
            // A word borrows a lean only if it has none, so the two shares add up exactly.
            const Weights& borrowed = weighing.borrowed[term].weights;
            own = {own.margin - borrowed.margin, own.lean - borrowed.lean};
            add(term, Group::near_word, borrowed);
        }
        add(term, weighing.terms[term].group, own);
    }
    return shares;
}

Evidence describe(const Share& share, const ModelParts& model, const Reading& reading,
                  const Weighing& weighing) {
    const Term& term = reading.terms()[share.term];
    Evidence evidence{std::string(group_names[share.group]), reading.description(term),
                      share.weight};
    if (share.group == Group::near_word) {
        const std::uint16_t via = weighing.borrowed[share.term].via;
        if (via < model.anchors.size()) evidence.via = model.anchor_word(via);
    } else if (share.group == Group::word && reading.token(term).disguise != Disguise::none) {
        evidence.group = "disguises";
        evidence.feature.append(" (").append(name_of(reading.token(term).disguise)) += ')';
    }
    return evidence;
}

}  // namespace

std::vector<Evidence> explain(const ModelParts& model, const Reading& reading,
                              const Weighing& weighing, const TermTally& tally, std::size_t limit) {
    std::vector<Share> shares = shares_of(weighing, tally, model.summary.blend);
    const auto strongest_end =
        shares.begin() + static_cast<std::ptrdiff_t>(std::min(limit, shares.size()));
    std::ranges::partial_sort(shares, strongest_end, std::greater{},
                              [](const Share& share) { return std::abs(share.weight); });

    std::vector<Evidence> evidence;
    ByGroup<double> rest;
    for (auto share = shares.begin(); share != shares.end(); ++share) {
        if (share < strongest_end) {
            evidence.push_back(describe(*share, model, reading, weighing));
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
        if (!reading.signals()[signal]) continue;
        add(signal_facts.at(signal).group, signal_facts.at(signal).text,
            model.summary.signals.at(signal));
    }
    add("baseline", "(any message)", model.summary.blend.bias);
    std::ranges::stable_sort(evidence, std::greater{},
                             [](const Evidence& piece) { return std::abs(piece.weight); });
    return evidence;
}

}  // namespace nearword
