#include "classifier/model/trade_off.hpp"

#include <algorithm>
#include <cassert>

namespace nearword {

TradeOff::TradeOff(const std::vector<LabelledScore>& outcomes) {
    for (const auto [label, log_odds] : outcomes)
        (label == Label::spam ? spam_ : ham_).push_back(log_odds);
    assert(!ham_.empty() && !spam_.empty());
    std::ranges::sort(ham_);
    std::ranges::sort(spam_);
}

std::size_t TradeOff::ham_lost(double threshold) const {
    return ham_.end() - std::lower_bound(ham_.begin(), ham_.end(), threshold);
}

std::size_t TradeOff::spam_missed(double threshold) const {
    return std::lower_bound(spam_.begin(), spam_.end(), threshold) - spam_.begin();
}

double TradeOff::missed_when_losing(double ham_share) const {
    const auto lost = static_cast<std::size_t>(ham_share * static_cast<double>(ham()) + 1e-9);
    if (lost >= ham()) return 0;
    const double threshold = std::nextafter(ham_[ham() - 1 - lost], HUGE_VAL);
    return static_cast<double>(spam_missed(threshold)) / static_cast<double>(spam());
}

double TradeOff::misranked() const {
    std::size_t halves = 0;
    for (const double score : spam_)
        halves += ham_lost(score) + ham_lost(std::nextafter(score, HUGE_VAL));
    return static_cast<double>(halves) / 2 / static_cast<double>(ham() * spam());
}

}  // namespace nearword
