#include "daemon/senders/record.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classifier/support/hash.hpp"

namespace nearword {
namespace {

constexpr std::int64_t day_seconds = 86'400;

constexpr float free_credit = 2;  // which earns nothing
constexpr float full_credit = 10;
constexpr float credit_after_spam = 1.0F / 3;
constexpr double max_benefit = 9;

constexpr float free_debit = 2;  // which one user can cause alone
constexpr float full_debit = 5;
constexpr float debit_after_ham = 0.5;
constexpr double max_penalty = 3;

double share_between(float low, float high, float value) {
    return std::clamp((value - low) / (high - low), 0.0F, 1.0F);
}

}  // namespace

void Record::add(const Testimony& testimony) {
    const bool is_administrator = testimony.witness == Testimony::Witness::administrator;
    const auto person = static_cast<std::uint32_t>(hash_of(testimony.person)) | 1U;
    if (testimony.label == Label::spam) {
        ++spam;
        if (!testimony.is_signed) return;
        credit *= credit_after_spam;
        const bool repeats = std::exchange(last_person, person) == person && !is_administrator;
        debit = std::min(debit + 1, repeats ? std::max(debit, free_debit) : full_debit);
        return;
    }
    ++ham;
    if (testimony.witness != Testimony::Witness::user) vouchers = 2;
    if (!is_familiar() && std::exchange(last_person, person) != person) ++vouchers;
    if (!testimony.is_signed) return;
    ++signed_ham;
    // A sender decides how much harmless mail there is, but cannot hurry the calendar.
    const auto day = static_cast<std::uint32_t>(testimony.time / day_seconds);
    if (std::exchange(last_credit_day, day) == day && !is_administrator) return;
    credit = std::min(credit + 1, full_credit);
    debit *= debit_after_ham;
}

double Record::benefit() const {
    return penalty() > 0 ? 0 : -max_benefit * share_between(free_credit, full_credit, credit);
}

double Record::penalty() const {
    return max_penalty * share_between(free_debit, full_debit, debit);
}

double Record::standing() const { return std::pow(credit_after_spam, debit); }

}  // namespace nearword
