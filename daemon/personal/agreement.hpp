// When users' labels hold for everybody: several agree, and nobody who reads that mail disagrees.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "daemon/personal/correction.hpp"

namespace nearword {

inline constexpr std::size_t max_disputed_senders = 4;  // with more, there is no agreement

struct Vote {
    Correction correction;
    std::string voter;  // one name for each person
};

// The votes, all of one label, on a message and its repeats.
struct Agreement {
    std::vector<std::size_t> votes;               // their places among those given, in order
    std::vector<std::uint64_t> disputed_senders;  // of the same text; it does not hold for them
};

// Whether people who have not voted read this mail, and seem content with it.
using HasSilentReaders = std::function<bool(const Correction&, std::size_t voters)>;

// Anybody who says the opposite of a sender's mail cancels the votes on that sender. So that a
// hostile or careless user cannot cancel them all, one who is often plainly wrong has no say.
std::vector<Agreement> find_agreements(std::span<const Vote> votes, std::size_t needed_voters,
                                       const HasSilentReaders& has_silent_readers);

}  // namespace nearword
