#include "daemon/store/sample_store.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "classifier/mail/stored.hpp"
#include "classifier/support/hash.hpp"

namespace nearword {
namespace {

constexpr std::array migrations{R"(
CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: model records refer to it
    identity TEXT NOT NULL UNIQUE,
    custody INTEGER NOT NULL,              -- 0 held, 1 evicted, 2 forgotten
    stored INTEGER NOT NULL,
    arrived INTEGER NOT NULL,
    size INTEGER NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE TABLE contents (sample INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE labels (
    sample INTEGER NOT NULL,
    origin INTEGER NOT NULL,               -- 0 folder, 1 user, 2 listed, 3 administrator
    submitter TEXT NOT NULL,
    label INTEGER NOT NULL,                -- 0 ham, 1 spam
    given INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    disputed INTEGER,                      -- whether the model disagreed; NULL if none was asked
    withdrawn INTEGER NOT NULL,
    decides INTEGER NOT NULL,
    sketch BLOB,                           -- of a correction
    PRIMARY KEY (sample, origin, submitter)
) WITHOUT ROWID;
CREATE INDEX corrections ON labels (revision) WHERE sketch IS NOT NULL;
CREATE TABLE rates (submitter TEXT PRIMARY KEY, day INTEGER NOT NULL, labels INTEGER NOT NULL);
CREATE TABLE files (stamp INTEGER PRIMARY KEY, identity TEXT NOT NULL, flagged INTEGER NOT NULL);
CREATE TABLE known_words (word TEXT PRIMARY KEY, label INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE counters (revision INTEGER NOT NULL);
INSERT INTO counters VALUES (0);
)"};

constexpr DatabaseFormat format{"sample store", 0x4E57534D, migrations};
constexpr std::chrono::seconds patience{20};

Sample sample_at(const Statement& row, int column) {
    return {row.integer(column), static_cast<Custody>(row.integer(column + 1))};
}

std::int64_t checksum_of(const SampleContent& content) {
    return static_cast<std::int64_t>(hash_of(content.bytes));
}

}  // namespace

SampleContent SampleContent::of(const Message& message, std::int64_t arrived) {
    const std::int64_t now = std::time(nullptr);
    return {identity_of(message), serialise(message), arrived > 0 ? std::min(arrived, now) : now};
}

SampleStore::SampleStore(const Path& file) : database_(file, format, patience) {
    database_.execute("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
}

SampleStore::SampleStore(const StateDirectory& state, Mode mode)
    : SampleStore(mode == Mode::real ? state.samples() : Path(":memory:")) {
    mode_ = mode;
    if (mode == Mode::real || !std::filesystem::exists(state.samples())) return;
    const SampleStore version_check(state.samples());
    sql("ATTACH ? AS real", state.samples().string()).run();
    database_.execute(
        "BEGIN; INSERT INTO main.samples SELECT * FROM real.samples;"
        "INSERT INTO main.labels SELECT * FROM real.labels;"
        "INSERT INTO main.files SELECT * FROM real.files;"
        "REPLACE INTO main.known_words SELECT * FROM real.known_words;"
        "UPDATE main.counters SET revision = (SELECT revision FROM real.counters);"
        "COMMIT; DETACH real");
}

Statement& SampleStore::prepared(const char* text) {
    auto found = statements_.find(text);
    if (found == statements_.end())
        found = statements_.emplace(text, database_.prepare(text)).first;
    return found->second;
}

std::size_t SampleStore::size() { return database_.integer("SELECT count(*) FROM samples"); }

std::optional<Sample> SampleStore::find(std::string_view identity) {
    std::optional<Sample> sample;
    Statement& rows = sql("SELECT id, custody FROM samples WHERE identity = ?", identity);
    while (rows.next_row()) sample = sample_at(rows, 0);
    return sample;
}

std::string SampleStore::identity(SampleId sample) {
    std::string identity;
    Statement& rows = sql("SELECT identity FROM samples WHERE id = ?", sample);
    while (rows.next_row()) identity = rows.bytes(0);
    return identity;
}

Message SampleStore::content(SampleId sample) {
    Message message;
    Statement& rows = sql("SELECT bytes FROM contents WHERE sample = ?", sample);
    while (rows.next_row()) message = deserialise(rows.bytes(0));
    return message;
}

Sample SampleStore::add(const SampleContent& content, bool may_replace) {
    if (const std::optional<Sample> known = find(content.identity)) {
        if (!may_replace || known->custody != Custody::held) return *known;
        sql("UPDATE samples SET size = ?2, checksum = ?3 WHERE id = ?1 AND checksum > ?3",
            known->id, content.bytes.size(), checksum_of(content))
            .run();
        if (database_.changed_rows() > 0) write_content(known->id, content);
        return *known;
    }
    Sample sample;
    Statement& rows =
        sql("INSERT INTO samples VALUES (NULL, ?, 0, ?, ?, ?, ?) RETURNING id", content.identity,
            std::time(nullptr), content.arrived, content.bytes.size(), checksum_of(content));
    while (rows.next_row()) sample.id = rows.integer(0);
    write_content(sample.id, content);
    return sample;
}

void SampleStore::revive(SampleId sample, const SampleContent& content) {
    sql("UPDATE samples SET custody = 0, stored = ?, arrived = ?, size = ?, checksum = ? "
        "WHERE id = ?",
        std::time(nullptr), content.arrived, content.bytes.size(), checksum_of(content), sample)
        .run();
    write_content(sample, content);
}

void SampleStore::write_content(SampleId sample, const SampleContent& content) {
    if (mode_ == Mode::rehearsal) return;
    sql("REPLACE INTO contents VALUES (?, ?)", sample, Blob{content.bytes}).run();
}

void SampleStore::drop(SampleId sample, Custody mark) {
    sql("DELETE FROM contents WHERE sample = ?", sample).run();
    sql("DELETE FROM labels WHERE sample = ?", sample).run();
    sql("UPDATE samples SET custody = ?, stored = ?, arrived = 0, size = 0, checksum = 0 "
        "WHERE id = ?",
        static_cast<int>(mark), std::time(nullptr), sample)
        .run();
}

void SampleStore::forget(std::string_view identity) {
    drop(add({.identity = std::string(identity)}, false).id, Custody::forgotten);
}

KnownFiles SampleStore::known_files() {
    KnownFiles files;
    Statement& rows =
        sql("SELECT stamp, identity, flagged, id, custody FROM files LEFT JOIN samples USING "
            "(identity)");
    while (rows.next_row()) {
        KnownFile& file = files[static_cast<std::uint64_t>(rows.integer(0))];
        file = {std::string(rows.bytes(1)), rows.integer(2) != 0};
        if (!rows.is_null(3)) file.sample = sample_at(rows, 3);
    }
    return files;
}

void SampleStore::remember_file(std::uint64_t stamp, const KnownFile& file) {
    sql("REPLACE INTO files VALUES (?, ?, ?)", stamp, file.identity, file.flagged).run();
}

void SampleStore::forget_file(std::uint64_t stamp) {
    sql("DELETE FROM files WHERE stamp = ?", stamp).run();
}

std::vector<LabelledWord> SampleStore::known_words() {
    std::vector<LabelledWord> words;
    Statement& rows = sql("SELECT word, label FROM known_words ORDER BY word");
    while (rows.next_row()) {
        words.push_back({std::string(rows.bytes(0)), static_cast<Label>(rows.integer(1))});
    }
    return words;
}

void SampleStore::set_known_word(const LabelledWord& word) {
    sql("REPLACE INTO known_words VALUES (?, ?)", word.word, static_cast<int>(word.label)).run();
}

bool SampleStore::forget_known_word(std::string_view word) {
    sql("DELETE FROM known_words WHERE word = ?", word).run();
    return database_.changed_rows() > 0;
}

std::int64_t SampleStore::revision() { return database_.integer("SELECT revision FROM counters"); }

std::int64_t SampleStore::next_revision() {
    database_.execute("UPDATE counters SET revision = revision + 1");
    return revision();
}

void SampleStore::scrub() {
    database_.execute("PRAGMA incremental_vacuum");
    if (database_.integer("PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
        throw Failure(Exit::try_later,
                      "another process keeps reading the sample store, so deleted mail may "
                      "linger in its journal; run this again");
    }
}

}  // namespace nearword
