#include "daemon/training/retention.hpp"

#include <algorithm>
#include <tuple>

#include "classifier/model/model.hpp"

namespace nearword {
namespace {

constexpr std::size_t large_class = 5000;  // where more samples have nearly stopped lowering errors
constexpr std::size_t shrink_percent = 2;  // of a large class, in one training

// The examples of one class, with the next to go at the back.
struct ClassQueue {
    std::size_t least = 0;
    std::vector<Example> examples;
    std::int64_t bytes = 0;
    std::size_t replacements = 0;

    [[nodiscard]] bool can_spare() const { return examples.size() > least; }

    [[nodiscard]] std::size_t allowance() const {
        const std::size_t after = examples.size() - replacements;
        return replacements +
               std::min(after - std::min(after, large_class), after * shrink_percent / 100);
    }

    Example take() {
        Example last = std::move(examples.back());
        examples.pop_back();
        bytes -= last.info.size;
        return last;
    }
};

std::int64_t last_touched(const Example& example) {
    return example.is_correction() ? example.given : example.info.stored;
}

std::vector<Example> take_over_size(ClassQueue& ham, ClassQueue& spam,
                                    const TrainingSettings& settings) {
    std::vector<Example> taken;
    while (ham.can_spare() || spam.can_spare()) {
        const bool too_many =
            std::ssize(ham.examples) + std::ssize(spam.examples) > settings.max_samples;
        if (!too_many && (ham.bytes + spam.bytes) >> 20 < settings.max_mb) break;
        const bool ham_fuller =
            too_many ? ham.examples.size() > spam.examples.size() : ham.bytes > spam.bytes;
        taken.push_back((!spam.can_spare() || (ham_fuller && ham.can_spare()) ? ham : spam).take());
    }
    return taken;
}

}  // namespace

RetentionPlan plan_retention(std::vector<Example> examples, const TrainingSettings& settings,
                             const RetentionInput& input) {
    const std::int64_t notice = expiry_notice_days * seconds_per_day;
    const std::int64_t cutoff = input.now - settings.keep_days * seconds_per_day;
    const auto is_due = [&](const Example& example) {
        return last_touched(example) < cutoff + notice;
    };
    RetentionPlan plan;
    if (std::ranges::any_of(examples, is_due)) {
        plan.announced = std::min(input.announced.value_or(input.now), input.now);
    }
    std::ranges::sort(examples, std::greater(), [&](const Example& example) {
        return std::tuple(last_touched(example) >= cutoff, example.is_correction(),
                          example.info.arrived, example.sample);
    });
    ClassQueue ham{enough_ham};
    ClassQueue spam{enough_spam};
    for (Example& example : examples) {
        ClassQueue& queue = example.label == Label::ham ? ham : spam;
        queue.bytes += example.info.size;
        if (input.last_learned && example.sample > *input.last_learned && example.weight == 1) {
            ++queue.replacements;
        }
        queue.examples.push_back(std::move(example));
    }
    const bool notice_is_over = plan.announced && *plan.announced + notice <= input.now;
    for (ClassQueue* queue : {&ham, &spam}) {
        std::size_t allowance = notice_is_over ? queue->allowance() : 0;
        if (input.expire_all) allowance = queue->examples.size();
        while (allowance-- > 0 && queue->can_spare() &&
               last_touched(queue->examples.back()) < cutoff) {
            plan.expired.push_back(queue->take());
        }
    }
    plan.over_size = take_over_size(ham, spam, settings);
    plan.due =
        std::ranges::count_if(ham.examples, is_due) + std::ranges::count_if(spam.examples, is_due);
    return plan;
}

}  // namespace nearword
