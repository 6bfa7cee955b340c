#include "daemon/store/sample_queries.hpp"

#include <algorithm>

#include "daemon/store/sample_labels.hpp"

namespace nearword {

SampleCounts count_samples(const StateDirectory& state) {
    SampleCounts counts;
    if (!std::filesystem::exists(state.samples())) return counts;
    SampleStore store(state);
    Statement& row = store.sql(
        "SELECT sum(decides AND label = 0), sum(decides AND label = 1), max(given), "
        "max(iif(origin = 1, given, NULL)), (SELECT count(*) FROM known_words) FROM labels");
    while (row.next_row()) {
        counts.ham = row.integer(0);
        counts.spam = row.integer(1);
        if (!row.is_null(2)) counts.last_label = row.integer(2);
        if (!row.is_null(3)) counts.last_user_label = row.integer(3);
        counts.known_words = row.integer(4);
    }
    return counts;
}

void for_each_sample(const StateDirectory& state,
                     const std::function<void(const Message&, Label)>& visit) {
    if (!std::filesystem::exists(state.samples())) return;
    SampleStore store(state);
    const ReadTransaction snapshot(store.database());
    std::vector<Lesson> lessons = all_lessons(store);
    std::ranges::stable_sort(lessons, {}, &Lesson::arrived);
    for (const Lesson& lesson : lessons) visit(store.content(lesson.sample), lesson.claim.label);
}

}  // namespace nearword
