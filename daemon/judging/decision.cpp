#include "daemon/judging/decision.hpp"

#include <algorithm>
#include <cmath>

namespace nearword {

void add_evidence(Verdict& verdict, Evidence evidence) {
    verdict.log_odds += evidence.weight;
    const auto weaker = std::ranges::find_if(verdict.evidence, [&](const Evidence& other) {
        return std::abs(other.weight) < std::abs(evidence.weight);
    });
    verdict.evidence.insert(weaker, std::move(evidence));
}

}  // namespace nearword
