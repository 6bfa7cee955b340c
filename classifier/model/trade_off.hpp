// The errors of a set of scores, at every threshold.
#pragma once

#include <cstddef>
#include <vector>

#include "classifier/model/verdict.hpp"

namespace nearword {

struct LabelledScore {
    Label label;
    double log_odds;
};

// Needs at least one outcome of each class. A score at the threshold is flagged.
class TradeOff {
public:
    explicit TradeOff(const std::vector<LabelledScore>& outcomes);

    [[nodiscard]] std::size_t ham() const { return ham_.size(); }
    [[nodiscard]] std::size_t spam() const { return spam_.size(); }
    [[nodiscard]] std::size_t ham_lost(double threshold) const;
    [[nodiscard]] std::size_t spam_missed(double threshold) const;

    // The share of spam missed at the lowest threshold that loses at most this share of ham.
    [[nodiscard]] double missed_when_losing(double ham_share) const;

    // 1-AUC: the chance that a spam scores below a ham, with a tie counting half.
    [[nodiscard]] double misranked() const;

private:
    std::vector<double> ham_;  // sorted
    std::vector<double> spam_;
};

}  // namespace nearword
