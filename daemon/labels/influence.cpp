#include "daemon/labels/influence.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "daemon/store/snapshot.hpp"

namespace nearword {
namespace {

constexpr double usual_contrary_share = 0.05;  // of a big batch, such as a first walk of a mailbox
constexpr double hostile_contrary_share = 0.25;
constexpr double max_class_share = 0.05;  // for all the contrary labels of one user
constexpr double min_days_allowed = 4;
constexpr double min_weight = 0.05;

bool is_capped(const Example& example) { return !example.from_administrator(); }
bool is_contrary(const Example& example) { return example.contradicts_model.value_or(false); }

void cap_each_day(std::span<Example> examples, double allowance) {
    struct Day {
        double labels = 0;
        double contrary = 0;
    };
    std::map<std::tuple<std::string_view, Label, std::int64_t>, Day> days;
    const auto day_of = [&](const Example& example) -> Day& {
        return days[{example.submitter, example.label, example.given / seconds_per_day}];
    };
    for (const Example& example : examples) {
        if (!is_capped(example)) continue;
        Day& day = day_of(example);
        day.labels += 1;
        day.contrary += is_contrary(example) ? 1 : 0;
    }
    for (Example& example : examples) {
        if (!is_capped(example)) continue;
        const Day& day = day_of(example);
        const double excess = day.contrary / std::max(allowance, usual_contrary_share * day.labels);
        const bool hostile = day.contrary > hostile_contrary_share * day.labels;
        if (excess > 1 && (hostile || is_contrary(example))) example.weight = 1 / (excess * excess);
    }
}

void cap_all_time(std::span<Example> examples, double allowance) {
    std::map<Label, double> class_weight;
    std::map<std::pair<std::string_view, Label>, double> contrary_weight;
    for (const Example& example : examples) {
        class_weight[example.label] += example.weight;
        if (is_capped(example) && is_contrary(example)) {
            contrary_weight[{example.submitter, example.label}] += example.weight;
        }
    }
    for (Example& example : examples) {
        if (!is_capped(example) || !is_contrary(example)) continue;
        const double allowed = std::max(allowance, max_class_share * class_weight[example.label]);
        example.weight *=
            std::min(1.0, allowed / contrary_weight[{example.submitter, example.label}]);
    }
}

}  // namespace

std::shared_ptr<const Model> reliable_model(const Store& store) {
    const std::shared_ptr<const Model> model = Snapshot::load(store)->model();
    return model && model->info().learned_enough() ? model : nullptr;
}

void cap_influence(std::span<Example> examples, const TrainingSettings& settings) {
    const auto allowance = static_cast<double>(settings.max_disputes_per_day);
    for (Example& example : examples) example.weight = 1;
    cap_each_day(examples, allowance);
    cap_all_time(examples, min_days_allowed * allowance);
    for (Example& example : examples) {
        if (example.weight < min_weight) example.weight = 0;
    }
}

}  // namespace nearword
