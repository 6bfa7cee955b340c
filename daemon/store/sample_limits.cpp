#include "daemon/store/sample_limits.hpp"

#include <algorithm>
#include <tuple>

#include "classifier/model/model.hpp"
#include "daemon/store/sample_labels.hpp"

namespace nearword {
namespace {

// The samples of one class, with the next to go at the back.
struct Shelf {
    std::vector<Lesson> lessons;
    std::int64_t bytes = 0;
    std::size_t least = 0;

    [[nodiscard]] bool can_spare() const { return lessons.size() > least; }

    SampleId take() {
        const SampleId sample = lessons.back().sample;
        bytes -= lessons.back().size;
        lessons.pop_back();
        return sample;
    }
};

std::int64_t last_touched(const Lesson& lesson) {
    return is_correction(lesson.claim.origin) ? lesson.given : lesson.stored;
}

std::vector<SampleId> choose_evictions(std::vector<Lesson> lessons,
                                       const TrainingSettings& settings, std::int64_t cutoff) {
    std::ranges::sort(lessons, std::greater(), [&](const Lesson& lesson) {
        return std::tuple(last_touched(lesson) >= cutoff, is_correction(lesson.claim.origin),
                          lesson.arrived, lesson.sample);
    });
    Shelf ham{.least = enough_ham};
    Shelf spam{.least = enough_spam};
    for (Lesson& lesson : lessons) {
        Shelf& shelf = lesson.claim.label == Label::ham ? ham : spam;
        shelf.bytes += lesson.size;
        shelf.lessons.push_back(std::move(lesson));
    }
    std::vector<SampleId> evictions;
    for (Shelf* shelf : {&ham, &spam}) {
        while (shelf->can_spare() && last_touched(shelf->lessons.back()) < cutoff) {
            evictions.push_back(shelf->take());
        }
    }
    while (ham.can_spare() || spam.can_spare()) {
        const bool too_many =
            std::ssize(ham.lessons) + std::ssize(spam.lessons) > settings.max_samples;
        if (!too_many && (ham.bytes + spam.bytes) >> 20 < settings.max_mb) break;
        const bool ham_fuller =
            too_many ? ham.lessons.size() > spam.lessons.size() : ham.bytes > spam.bytes;
        evictions.push_back(
            (!spam.can_spare() || (ham_fuller && ham.can_spare()) ? ham : spam).take());
    }
    return evictions;
}

}  // namespace

std::size_t enforce_sample_limits(SampleStore& store, const TrainingSettings& settings,
                                  std::int64_t now) {
    const std::int64_t cutoff = now - settings.keep_days * seconds_per_day;
    Transaction transaction(store.database());
    const std::vector<SampleId> evictions = choose_evictions(all_lessons(store), settings, cutoff);
    for (const SampleId sample : evictions) store.drop(sample, Custody::evicted);

    std::vector<SampleId> useless;
    Statement& rows = store.sql(
        "SELECT id FROM samples WHERE iif(custody = 0, NOT EXISTS (SELECT 1 FROM labels "
        "WHERE sample = id AND (decides OR given >= ?1)), custody = 1 AND stored < ?1)",
        cutoff);
    while (rows.next_row()) useless.push_back(rows.integer(0));
    for (const SampleId sample : useless) {
        store.drop(sample, Custody::evicted);
        store.sql("DELETE FROM samples WHERE id = ?", sample).run();
    }
    store.database().execute("PRAGMA incremental_vacuum");
    transaction.commit();
    return evictions.size();
}

void clear_evictions(SampleStore& store) {
    store.sql("DELETE FROM samples WHERE custody = 1").run();
}

}  // namespace nearword
