// Tricks that count against a message even if training never showed them. Each adds its log-odds
// to the score, less so the more often the site's own ham has it.
#pragma once

#include <array>
#include <bitset>
#include <string_view>

namespace nearword {

enum class Signal {
    disguised_words,
    misleading_link,
    numeric_host,
    host_behind_user,
    look_alike_host,
    misleading_name,
    failed_dmarc,
    parts_disagree,
    risky_attachment,
};

struct SignalFacts {
    std::string_view group;  // in the evidence
    std::string_view text;
    float log_odds;

    [[nodiscard]] bool is_of_links() const { return group == "links"; }
};

inline constexpr std::array signal_facts{
    SignalFacts{"disguises", "many disguised words", 3},
    SignalFacts{"links", "a link shows one site and leads to another", 0.5},
    SignalFacts{"links", "a link leads to a bare IP address", 1},
    SignalFacts{"links", "a link hides its host behind a user name", 2},
    SignalFacts{"links", "a domain imitates a word with other characters", 2},
    SignalFacts{"headers", "the sender's name holds another site's address", 1.5},
    SignalFacts{"headers", "DMARC failed", 2},
    SignalFacts{"structure", "the plain part says something else than the HTML part", 1},
    SignalFacts{"structure", "an attachment can run code or asks for a password", 2},
};

inline const SignalFacts& about(Signal signal) {
    return signal_facts.at(static_cast<std::size_t>(signal));
}

using Signals = std::bitset<signal_facts.size()>;
using SignalWeights = std::array<float, signal_facts.size()>;

inline double log_odds_of(const Signals& signals, const SignalWeights& weights) {
    double sum = 0;
    for (std::size_t signal = 0; signal < weights.size(); ++signal) {
        if (signals[signal]) sum += weights[signal];
    }
    return sum;
}

}  // namespace nearword
