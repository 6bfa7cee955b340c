#include "daemon/personal/agreement.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace nearword {
namespace {

constexpr std::size_t min_senders_to_lose_say = 4;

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

// Who voted which way on each message and each sender.
class Tally {
public:
    explicit Tally(std::span<const Vote> votes) : votes_(votes), groups_(group_repeats(votes)) {
        for (const Vote& vote : votes) {
            by_sender_[{vote.correction.sketch.sender, vote.correction.label}].insert(vote.voter);
        }
    }

    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

    [[nodiscard]] Voters voters_for(Label label, const Group& group) const {
        Voters voters;
        for (const std::size_t place : group) {
            if (votes_[place].correction.label == label) voters.insert(votes_[place].voter);
        }
        return voters;
    }

    // On this message or on any other from its senders.
    [[nodiscard]] Voters voters_against(Label label, const Group& group) const {
        const Label opposite = label == Label::spam ? Label::ham : Label::spam;
        Voters voters;
        std::set<std::uint64_t> senders;
        for (const std::size_t place : group)
            senders.insert(votes_[place].correction.sketch.sender);
        for (const std::uint64_t sender : senders) {
            const auto found = by_sender_.find({sender, opposite});
            if (found != by_sender_.end())
                voters.insert(found->second.begin(), found->second.end());
        }
        return voters;
    }

    // Those who stood against `needed` others or more on many senders, and oftener than with them.
    [[nodiscard]] Voters mostly_outvoted(std::size_t needed) const {
        std::map<std::string_view, std::set<std::uint64_t>> lost;
        std::map<std::string_view, std::set<std::uint64_t>> won;
        for (const Group& group : groups_) {
            const std::size_t ham = voters_for(Label::ham, group).size();
            const std::size_t spam = voters_for(Label::spam, group).size();
            if (std::max(ham, spam) < needed || ham == spam) continue;
            for (const std::size_t place : group) {
                const Vote& vote = votes_[place];
                const bool with_most = (vote.correction.label == Label::spam) == (spam > ham);
                (with_most ? won : lost)[vote.voter].insert(vote.correction.sketch.sender);
            }
        }
        Voters outvoted;
        for (const auto& [voter, senders] : lost) {
            if (senders.size() >= min_senders_to_lose_say && senders.size() > won[voter].size())
                outvoted.insert(voter);
        }
        return outvoted;
    }

private:
    std::span<const Vote> votes_;
    std::vector<Group> groups_;
    std::map<std::pair<std::uint64_t, Label>, Voters> by_sender_;
};

}  // namespace

std::vector<Agreement> find_agreements(std::span<const Vote> votes, std::size_t needed_voters,
                                       const HasSilentReaders& has_silent_readers) {
    const Tally tally(votes);
    const Voters ignored = tally.mostly_outvoted(needed_voters);
    const auto with_say = [&](Voters voters) {
        std::erase_if(voters, [&](std::string_view voter) { return ignored.contains(voter); });
        return voters;
    };
    std::vector<Agreement> agreements;
    for (const Group& group : tally.groups()) {
        for (const Label label : {Label::ham, Label::spam}) {
            const Voters voters = with_say(tally.voters_for(label, group));
            if (voters.size() < needed_voters ||
                !with_say(tally.voters_against(label, group)).empty())
                continue;
            Agreement agreement{.voters = {voters.begin(), voters.end()}};
            std::ranges::copy_if(
                group, std::back_inserter(agreement.votes),
                [&](std::size_t place) { return votes[place].correction.label == label; });
            const Correction& first = votes[agreement.votes.front()].correction;
            if (label == Label::ham || !has_silent_readers(first, voters.size()))
                agreements.push_back(std::move(agreement));
        }
    }
    return agreements;
}

}  // namespace nearword
