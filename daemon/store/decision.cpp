#include "daemon/store/decision.hpp"

#include <algorithm>

#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

// Crockford's base 32, which leaves out the letters that are mistaken for digits.
constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr std::size_t id_length = 12;
constexpr std::int64_t last_microsecond = (std::int64_t{1} << 52) - 1;  // in the year 2112

}  // namespace

DecisionId DecisionId::first_at(Moment time) {
    return {std::clamp<std::int64_t>(time.time_since_epoch().count(), 0, last_microsecond) << 8};
}

std::optional<DecisionId> DecisionId::parse(std::string_view text) {
    if (text.size() != id_length) return std::nullopt;
    DecisionId id;
    for (const char character : text) {
        const std::size_t digit = alphabet.find(to_lower(character));
        if (digit == std::string_view::npos) return std::nullopt;
        id.number = id.number << 5 | static_cast<std::int64_t>(digit);
    }
    return id;
}

Moment DecisionId::time() const { return Moment(Moment::duration(number >> 8)); }

std::string DecisionId::text() const {
    std::string result;
    for (std::size_t place = id_length; place-- > 0;) {
        result += alphabet[(number >> (5 * place)) & 31];
    }
    return result;
}

}  // namespace nearword
