#include "daemon/personal/agreement.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace nearword {
namespace {

constexpr std::size_t min_senders_to_lose_say = 3;
constexpr float plain_spam_log_odds = 4.6F;  // 99%

using Voters = std::set<std::string_view>;
using Group = std::vector<std::size_t>;

// The first message of each group stands for it.
std::vector<Group> group_repeats(std::span<const Vote> votes) {
    std::vector<Group> groups;
    OpeningIndex index;
    std::map<std::uint64_t, std::size_t> by_text;
    for (std::size_t place = 0; place < votes.size(); ++place) {
        const Sketch& sketch = votes[place].correction.sketch;
        const auto [known, is_new] = by_text.try_emplace(sketch.text, groups.size());
        if (is_new) {
            const std::vector<std::size_t> candidates = index.candidates_for(sketch.opening);
            const auto found = std::ranges::find_if(candidates, [&](std::size_t group) {
                return sketch.repeats(votes[groups[group].front()].correction.sketch);
            });
            if (found != candidates.end()) {
                known->second = *found;
            } else {
                index.add(sketch.opening, groups.size());
                groups.emplace_back();
            }
        }
        groups[known->second].push_back(place);
    }
    return groups;
}

Voters voters_for(Label label, const Group& group, std::span<const Vote> votes) {
    Voters voters;
    for (const std::size_t place : group) {
        if (votes[place].correction.label == label) voters.insert(votes[place].voter);
    }
    return voters;
}

// Those who, on several senders and oftener than they were with the majority, were outvoted or
// rescued plain spam. Junking plain ham is no such sign: people do tire of newsletters.
Voters often_wrong(std::span<const Group> groups, std::span<const Vote> votes, std::size_t needed) {
    std::map<std::string_view, std::set<std::uint64_t>> wrong;
    std::map<std::string_view, std::set<std::uint64_t>> right;
    for (const Group& group : groups) {
        const std::size_t ham = voters_for(Label::ham, group, votes).size();
        const std::size_t spam = voters_for(Label::spam, group, votes).size();
        for (const std::size_t place : group) {
            const auto& [said, voter] = votes[place];
            if (said.label == Label::ham && said.log_odds_before > plain_spam_log_odds) {
                wrong[voter].insert(said.sketch.sender);
            } else if (std::max(ham, spam) >= needed && ham != spam) {
                ((said.label == Label::spam) == (spam > ham) ? right : wrong)[voter].insert(
                    said.sketch.sender);
            }
        }
    }
    Voters voters;
    for (const auto& [voter, senders] : wrong) {
        if (senders.size() >= min_senders_to_lose_say && senders.size() > right[voter].size())
            voters.insert(voter);
    }
    return voters;
}

}  // namespace

std::vector<Agreement> find_agreements(std::span<const Vote> votes, std::size_t needed_voters,
                                       const HasSilentReaders& has_silent_readers) {
    const std::vector<Group> groups = group_repeats(votes);
    const Voters ignored = often_wrong(groups, votes, needed_voters);
    std::map<std::uint64_t, std::set<Label>> said_of_sender;
    for (const auto& [said, voter] : votes) {
        if (!ignored.contains(voter)) said_of_sender[said.sketch.sender].insert(said.label);
    }

    std::vector<Agreement> agreements;
    for (const Group& group : groups) {
        for (const Label label : {Label::ham, Label::spam}) {
            Agreement agreement;
            std::set<std::uint64_t> disputed;
            for (const std::size_t place : group) {
                const auto& [said, voter] = votes[place];
                if (ignored.contains(voter)) continue;
                if (said_of_sender[said.sketch.sender] == std::set{label}) {
                    agreement.votes.push_back(place);
                } else {
                    disputed.insert(said.sketch.sender);
                }
            }
            const std::size_t voters = voters_for(label, agreement.votes, votes).size();
            if (voters < needed_voters || disputed.size() > max_disputed_senders) continue;
            if (label == Label::spam &&
                has_silent_readers(votes[agreement.votes.front()].correction, voters))
                continue;
            agreement.disputed_senders.assign(disputed.begin(), disputed.end());
            agreements.push_back(std::move(agreement));
        }
    }
    return agreements;
}

}  // namespace nearword
