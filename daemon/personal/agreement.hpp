// When users' labels hold for everybody: several agree, and nobody who reads that mail disagrees.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "daemon/personal/correction.hpp"

namespace nearword {

struct Vote {
    Correction correction;
    std::string voter;  // one name for each person
};

// The votes, all of one label, on a message and its repeats.
struct Agreement {
    std::vector<std::size_t> votes;   // their places among those given, in order
    std::vector<std::string> voters;  // each once
};

// Whether people who have not voted read this mail, and seem content with it.
using HasSilentReaders = std::function<bool(const Correction&, std::size_t voters)>;

// Anybody who says the opposite, of that mail or of its sender's, prevents an agreement. So that a
// hostile or careless user cannot prevent them all, one who is mostly outvoted has no say.
std::vector<Agreement> find_agreements(std::span<const Vote> votes, std::size_t needed_voters,
                                       const HasSilentReaders& has_silent_readers);

}  // namespace nearword
