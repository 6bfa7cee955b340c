#include "daemon/store/sample_labels.hpp"

#include <ctime>

#include "classifier/mail/stored.hpp"

namespace nearword {
namespace {

std::optional<Label> only_label(Statement& rows) {
    std::optional<Label> label;
    while (rows.next_row()) label = static_cast<Label>(rows.integer(0));
    return label;
}

void settle(SampleStore& store, SampleId sample) {
    store
        .sql(R"(UPDATE labels SET decides = (origin, submitter) IS (
                    SELECT origin, submitter FROM labels WHERE sample = ?1 AND NOT withdrawn
                    ORDER BY min(origin, 2) DESC, iif(origin >= 2, -revision, label), submitter
                    LIMIT 1)
                WHERE sample = ?1)",
             sample)
        .run();
}

struct Standing {
    bool labelled = false;  // by anybody, ever
    std::optional<Label> deciding;
    bool same_claim = false;
    bool withdrawn = false;
};

Standing standing_of(SampleStore& store, SampleId sample, const Claim& claim) {
    Standing standing;
    Statement& rows = store.sql(
        "SELECT label, decides, origin, submitter, withdrawn FROM labels WHERE sample = ?", sample);
    while (rows.next_row()) {
        standing.labelled = true;
        const auto label = static_cast<Label>(rows.integer(0));
        if (rows.integer(1) != 0) standing.deciding = label;
        if (label == claim.label && static_cast<Origin>(rows.integer(2)) == claim.origin &&
            rows.bytes(3) == claim.submitter) {
            standing.same_claim = true;
            standing.withdrawn = rows.integer(4) != 0;
        }
    }
    return standing;
}

std::vector<Lesson> lessons_in(Statement& rows) {
    std::vector<Lesson> lessons;
    while (rows.next_row()) {
        Lesson& lesson =
            lessons.emplace_back(Lesson{.sample = rows.integer(0),
                                        .claim = {.origin = static_cast<Origin>(rows.integer(1)),
                                                  .submitter = std::string(rows.bytes(2)),
                                                  .label = static_cast<Label>(rows.integer(3)),
                                                  .sketch = std::string(rows.bytes(5))},
                                        .given = rows.integer(6),
                                        .revision = rows.integer(7),
                                        .stored = rows.integer(8),
                                        .arrived = rows.integer(9),
                                        .size = rows.integer(10),
                                        .checksum = rows.integer(11)});
        if (!rows.is_null(4)) lesson.claim.disputed = rows.integer(4) != 0;
    }
    return lessons;
}

}  // namespace

std::string_view name_of(LabelOutcome outcome) {
    switch (outcome) {
        case LabelOutcome::learned:
            return "learned";
        case LabelOutcome::relabelled:
            return "relabelled";
        case LabelOutcome::duplicate:
            return "duplicate";
        case LabelOutcome::outranked:
            return "outranked";
        case LabelOutcome::forgotten:
            return "forgotten";
        case LabelOutcome::withdrawn:
            return "withdrawn";
        case LabelOutcome::over_rate:
            return "over the daily limit";
    }
    return {};
}

LabelOutcome give_label(SampleStore& store, SampleId sample, const Claim& claim,
                        std::int64_t revision) {
    const Standing before = standing_of(store, sample, claim);
    std::optional<Label> after = before.deciding;
    // Whoever repeats a correction insists on it; a mailbox that is read again says nothing new.
    if (!before.same_claim || is_correction(claim.origin)) {
        const auto sketch = claim.sketch.empty() ? std::nullopt : std::optional(Blob{claim.sketch});
        store
            .sql("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, 0, 1, ?)", sample,
                 static_cast<int>(claim.origin), claim.submitter, static_cast<int>(claim.label),
                 std::time(nullptr), revision, claim.disputed, sketch)
            .run();
        if (before.labelled) settle(store, sample);
        after = before.labelled ? label_of(store, sample) : claim.label;
    } else if (before.withdrawn) {
        return LabelOutcome::forgotten;
    }
    if (after != claim.label) return LabelOutcome::outranked;
    if (!before.deciding) return LabelOutcome::learned;
    return before.deciding == after ? LabelOutcome::duplicate : LabelOutcome::relabelled;
}

void take_label_back(SampleStore& store, SampleId sample, Origin origin,
                     std::string_view submitter) {
    store
        .sql("DELETE FROM labels WHERE sample = ? AND origin = ? AND submitter = ?", sample,
             static_cast<int>(origin), submitter)
        .run();
    settle(store, sample);
}

std::vector<SampleId> withdraw_submitter(SampleStore& store, std::string_view submitter) {
    std::vector<SampleId> samples;
    Statement& rows = store.sql(
        "SELECT DISTINCT sample FROM labels WHERE submitter = ? AND NOT withdrawn", submitter);
    while (rows.next_row()) samples.push_back(rows.integer(0));
    store.sql("UPDATE labels SET withdrawn = 1, sketch = NULL WHERE submitter = ?", submitter)
        .run();
    for (const SampleId sample : samples) {
        // Otherwise the folder that the user moved it to would teach the same tonight.
        store
            .sql(
                "REPLACE INTO labels SELECT sample, 0, submitter, label, given, revision, "
                "disputed, 1, 0, NULL FROM labels WHERE sample = ? AND origin = 1 AND submitter = "
                "?",
                sample, submitter)
            .run();
        settle(store, sample);
    }
    return samples;
}

void drop_orphaned_labels(SampleStore& store) {
    store.sql("DELETE FROM labels WHERE sample IN (SELECT id FROM samples WHERE custody <> 0)")
        .run();
}

std::optional<Label> label_of(SampleStore& store, SampleId sample) {
    return only_label(store.sql("SELECT label FROM labels WHERE sample = ? AND decides", sample));
}

bool has_folder_label(SampleStore& store, SampleId sample, std::string_view owner) {
    return only_label(store.sql("SELECT label FROM labels WHERE sample = ? AND origin = 0 AND "
                                "submitter = ?",
                                sample, owner))
        .has_value();
}

void note_dispute(SampleStore& store, const Lesson& lesson) {
    const Claim& claim = lesson.claim;
    store
        .sql(
            "UPDATE labels SET disputed = ? "
            "WHERE sample = ? AND origin = ? AND submitter = ? AND revision = ?",
            claim.disputed, lesson.sample, static_cast<int>(claim.origin), claim.submitter,
            lesson.revision)
        .run();
}

bool spend_rate(SampleStore& store, std::string_view submitter, std::int64_t limit) {
    store.sql("DELETE FROM rates WHERE day <> ?", std::time(nullptr) / seconds_per_day).run();
    store
        .sql(
            "INSERT INTO rates VALUES (?, ?, 1) "
            "ON CONFLICT DO UPDATE SET labels = labels + 1 WHERE labels < ?",
            submitter, std::time(nullptr) / seconds_per_day, limit)
        .run();
    return store.database().changed_rows() > 0;
}

void forget_rate(SampleStore& store, std::string_view submitter) {
    store.sql("DELETE FROM rates WHERE submitter = ?", submitter).run();
}

std::vector<Lesson> all_lessons(SampleStore& store) {
    return lessons_in(store.sql(
        "SELECT sample, origin, submitter, label, disputed, NULL, given, revision, stored, "
        "arrived, "
        "size, checksum FROM labels JOIN samples ON id = sample WHERE decides ORDER BY sample"));
}

std::vector<Lesson> corrections_after(SampleStore& store, std::int64_t revision) {
    return lessons_in(store.sql(
        "SELECT sample, origin, submitter, label, disputed, sketch, given, revision, 0, 0, 0, 0 "
        "FROM labels WHERE sketch IS NOT NULL AND revision > ? AND decides ORDER BY revision DESC",
        revision));
}

std::set<std::string> identities_involving(SampleStore& store, std::string_view submitter,
                                           const std::function<bool(const Message&)>& wanted) {
    std::set<std::string> identities;
    Statement& rows = store.sql(
        "SELECT identity, bytes, EXISTS (SELECT 1 FROM labels WHERE sample = id AND submitter = ?) "
        "FROM samples JOIN contents ON contents.sample = id",
        submitter);
    while (rows.next_row()) {
        if (rows.integer(2) != 0 || wanted(deserialise(rows.bytes(1)))) {
            identities.emplace(rows.bytes(0));
        }
    }
    return identities;
}

}  // namespace nearword
