// What the starter corpus gives to every model: a second, general model of text, and good mail of
// many kinds on which to try the site's own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "classifier/mail/message.hpp"

namespace nearword::learning {

struct StarterFit {
    std::vector<std::uint64_t> terms;  // a HashIndex of PackedWeights, for starter_blend
    std::vector<std::string> words;    // that several messages have
    std::vector<Message> ham;
};

// Fitted on the first call.
const StarterFit& starter_fit();

}  // namespace nearword::learning
