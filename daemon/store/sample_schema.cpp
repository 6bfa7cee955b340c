#include "daemon/store/sample_schema.hpp"

#include <array>

namespace nearword {
namespace {

constexpr const char* samples_version_1 = R"sql(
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
)sql";

constexpr const char* samples_version_2 = R"sql(
ALTER TABLE samples RENAME custody TO state;
ALTER TABLE labels RENAME origin TO source;
ALTER TABLE labels RENAME disputed TO contradicts_model;
CREATE INDEX users_labels ON labels (submitter, revision) WHERE source = 1;

-- See classifier/mail/twins.hpp. It is NULL until it is first needed, and empty without content.
ALTER TABLE samples ADD twin_key TEXT;
UPDATE samples SET twin_key = '' WHERE state <> 0;
CREATE INDEX twins ON samples (twin_key);

-- The envelope. A new field is a new name, and needs no new version.
CREATE TABLE sample_fields (
    sample INTEGER NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (sample, position)
) WITHOUT ROWID;

CREATE TABLE properties (
    name TEXT NOT NULL, position INTEGER NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (name, position)
) WITHOUT ROWID;

-- The side of Junk on which a message that we flagged was first seen.
CREATE TABLE first_folders (key INTEGER PRIMARY KEY, identity TEXT NOT NULL, label INTEGER NOT NULL);

-- What a reader or a domain has set by command.
CREATE TABLE personal_settings (
    reader TEXT NOT NULL, position INTEGER NOT NULL,
    name TEXT NOT NULL, value TEXT NOT NULL, given INTEGER NOT NULL,
    PRIMARY KEY (reader, position)
) WITHOUT ROWID;
-- Sketches are made anew from the content.
UPDATE labels SET sketch = NULL;
DROP INDEX corrections;
CREATE INDEX corrections ON labels (source, revision) WHERE sketch IS NOT NULL;
-- Version 1 did not note whose flag it was, so these files are read again.
DELETE FROM files WHERE flagged;

-- Keys and addresses are hashes; daemon/senders/correspondence.hpp says of what.
CREATE TABLE acquaintances (
    key INTEGER PRIMARY KEY, user_address INTEGER NOT NULL, other_address INTEGER NOT NULL,
    seen INTEGER NOT NULL
);
-- So that a Sent folder does not bring back whom `forget` has erased.
CREATE TABLE erased_addresses (address INTEGER PRIMARY KEY, erased INTEGER NOT NULL);
)sql";

}  // namespace

const DatabaseFormat& sample_store_format() {
    static constexpr std::array migrations{samples_version_1, samples_version_2};
    static constexpr DatabaseFormat format{"sample store", 0x4E57534D, migrations};
    return format;
}

}  // namespace nearword
