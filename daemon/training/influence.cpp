#include "daemon/training/influence.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace nearword {
namespace {

constexpr double usual_dispute_share = 0.05;  // of a big batch, such as a first walk of a mailbox
constexpr double hostile_dispute_share = 0.25;
constexpr double max_class_share = 0.05;  // for all the disputes of one user
constexpr double min_days_allowed = 4;
constexpr double min_weight = 0.05;

bool is_capped(const Lesson& lesson) { return !is_trusted(lesson.claim.origin); }
bool is_disputed(const Lesson& lesson) { return lesson.claim.disputed.value_or(false); }

void cap_each_day(std::span<Lesson> lessons, double allowance) {
    struct Day {
        double labels = 0;
        double disputes = 0;
    };
    std::map<std::tuple<std::string_view, Label, std::int64_t>, Day> days;
    const auto day_of = [&](const Lesson& lesson) -> Day& {
        return days[{lesson.claim.submitter, lesson.claim.label, lesson.given / seconds_per_day}];
    };
    for (const Lesson& lesson : lessons) {
        if (!is_capped(lesson)) continue;
        Day& day = day_of(lesson);
        day.labels += 1;
        day.disputes += is_disputed(lesson) ? 1 : 0;
    }
    for (Lesson& lesson : lessons) {
        if (!is_capped(lesson)) continue;
        const Day& day = day_of(lesson);
        const double excess = day.disputes / std::max(allowance, usual_dispute_share * day.labels);
        const bool hostile = day.disputes > hostile_dispute_share * day.labels;
        if (excess > 1 && (hostile || is_disputed(lesson))) lesson.weight = 1 / (excess * excess);
    }
}

void cap_all_time(std::span<Lesson> lessons, double allowance) {
    std::map<Label, double> class_weight;
    std::map<std::pair<std::string_view, Label>, double> disputed_weight;
    for (const Lesson& lesson : lessons) {
        class_weight[lesson.claim.label] += lesson.weight;
        if (is_capped(lesson) && is_disputed(lesson)) {
            disputed_weight[{lesson.claim.submitter, lesson.claim.label}] += lesson.weight;
        }
    }
    for (Lesson& lesson : lessons) {
        if (!is_capped(lesson) || !is_disputed(lesson)) continue;
        const Claim& claim = lesson.claim;
        const double allowed = std::max(allowance, max_class_share * class_weight[claim.label]);
        lesson.weight *= std::min(1.0, allowed / disputed_weight[{claim.submitter, claim.label}]);
    }
}

}  // namespace

void cap_influence(std::span<Lesson> lessons, const TrainingSettings& settings) {
    const auto allowance = static_cast<double>(settings.max_disputes_per_day);
    for (Lesson& lesson : lessons) lesson.weight = 1;
    cap_each_day(lessons, allowance);
    cap_all_time(lessons, min_days_allowed * allowance);
    for (Lesson& lesson : lessons) {
        if (lesson.weight < min_weight) lesson.weight = 0;
    }
}

}  // namespace nearword
