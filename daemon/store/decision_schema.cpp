#include "daemon/store/decision_schema.hpp"

#include <array>

namespace nearword {
namespace {

// What is large stands in tables of its own, so that a search of subjects reads little.
// Adding a row calls no SQL function and can break no constraint that aborts: either would make
// SQLite copy every page that it touches to a statement journal.
constexpr const char* version_1 = R"sql(
CREATE TABLE decision (
    id INTEGER PRIMARY KEY,  -- microseconds since 1970, times 256
    verdict TEXT NOT NULL, log_odds REAL, score REAL, learned_enough INTEGER, label TEXT,
    action TEXT NOT NULL, shadow_action TEXT NOT NULL, reason TEXT NOT NULL,
    subject TEXT NOT NULL, from_header TEXT NOT NULL, from_address TEXT NOT NULL,
    envelope_sender TEXT NOT NULL, recipients TEXT NOT NULL,  -- a JSON array
    queue_id TEXT NOT NULL, message_id TEXT NOT NULL, identity TEXT NOT NULL,
    source TEXT NOT NULL, client TEXT NOT NULL, helo TEXT NOT NULL,
    size INTEGER NOT NULL, scan_us INTEGER NOT NULL, model TEXT NOT NULL,
    why_unjudged TEXT NOT NULL, note TEXT NOT NULL,
    unsure_at REAL, spam_at REAL, subject_tag_at REAL, quarantine_at REAL, reject_at REAL,
    hour INTEGER AS (id / 921600000000),
    -- Quarters of log-odds from -12 to 12; -1 if no threshold could have changed the verdict.
    step INTEGER AS (iif(log_odds IS NOT NULL AND reason IN ('score', 'untrained'),
                         iif(log_odds < -12, 0,
                             iif(log_odds > 12, 96, CAST(log_odds * 4 + 48 AS INTEGER))), -1))
);
CREATE INDEX decision_queue_id ON decision (queue_id COLLATE NOCASE);
CREATE INDEX decision_message_id ON decision (message_id);
CREATE INDEX decision_identity ON decision (identity);
CREATE INDEX decision_verdict ON decision (verdict);
CREATE INDEX decision_mistaken ON decision (id)
    WHERE label <> iif(verdict = 'spam', 'spam', 'ham') AND log_odds IS NOT NULL;

-- Each lower-case address and "@domain" of a decision.
CREATE TABLE party (address TEXT, id INTEGER, roles INTEGER, PRIMARY KEY (address, id))
    WITHOUT ROWID;
-- A JSON array of [group, feature, weight, via].
CREATE TABLE evidence (id INTEGER PRIMARY KEY, pieces TEXT NOT NULL);
CREATE TABLE content (id INTEGER PRIMARY KEY, message BLOB NOT NULL);
-- `space` stands for the vector table that made the vector.
CREATE TABLE meaning (id INTEGER PRIMARY KEY, space INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE TABLE meaning_progress (space INTEGER NOT NULL, through INTEGER NOT NULL);
INSERT INTO meaning_progress VALUES (0, 0);

-- Charts read this, so that their cost follows the period and not the traffic.
CREATE TABLE tally (
    hour INTEGER, step INTEGER, verdict TEXT, action TEXT, label TEXT,
    messages INTEGER, scan_us INTEGER,
    PRIMARY KEY (hour, step, verdict, action, label)
) WITHOUT ROWID;

CREATE TRIGGER decision_added AFTER INSERT ON decision BEGIN
    INSERT INTO tally
        VALUES (new.hour, new.step, new.verdict, new.action, ifnull(new.label, ''), 1, new.scan_us)
        ON CONFLICT DO UPDATE SET messages = messages + 1, scan_us = scan_us + excluded.scan_us;
END;
CREATE TRIGGER decision_labelled AFTER UPDATE OF label ON decision BEGIN
    INSERT INTO tally VALUES
        (old.hour, old.step, old.verdict, old.action, ifnull(old.label, ''), -1, -old.scan_us),
        (new.hour, new.step, new.verdict, new.action, ifnull(new.label, ''), 1, new.scan_us)
        ON CONFLICT DO UPDATE
        SET messages = messages + excluded.messages, scan_us = scan_us + excluded.scan_us;
END;
CREATE TRIGGER decision_removed AFTER DELETE ON decision BEGIN
    UPDATE tally SET messages = messages - 1, scan_us = scan_us - old.scan_us
        WHERE (hour, step, verdict, action, label) =
              (old.hour, old.step, old.verdict, old.action, ifnull(old.label, ''));
    DELETE FROM evidence WHERE id = old.id;
    DELETE FROM content WHERE id = old.id;
    DELETE FROM meaning WHERE id = old.id;
END;

CREATE VIEW decisions AS
    WITH digits (a) AS (VALUES ('0123456789abcdefghjkmnpqrstvwxyz'))
    SELECT id AS number,
           substr(a, (id >> 55 & 31) + 1, 1) || substr(a, (id >> 50 & 31) + 1, 1) ||
           substr(a, (id >> 45 & 31) + 1, 1) || substr(a, (id >> 40 & 31) + 1, 1) ||
           substr(a, (id >> 35 & 31) + 1, 1) || substr(a, (id >> 30 & 31) + 1, 1) ||
           substr(a, (id >> 25 & 31) + 1, 1) || substr(a, (id >> 20 & 31) + 1, 1) ||
           substr(a, (id >> 15 & 31) + 1, 1) || substr(a, (id >> 10 & 31) + 1, 1) ||
           substr(a, (id >> 5 & 31) + 1, 1) || substr(a, (id & 31) + 1, 1) AS id,
           id / 256000000 AS time, queue_id, message_id, client, envelope_sender, from_address,
           recipients, subject, size, model, score, verdict, action, shadow_action, reason,
           why_unjudged, label, scan_us
    FROM digits CROSS JOIN decision;
CREATE VIEW decision_recipients AS
    SELECT decision.id AS number, value AS recipient FROM decision, json_each(recipients);
CREATE VIEW decision_evidence AS
    SELECT evidence.id AS number, json_extract(value, '$[0]') AS "group",
           json_extract(value, '$[1]') AS feature, json_extract(value, '$[2]') AS weight,
           json_extract(value, '$[3]') AS via
    FROM evidence, json_each(pieces);
CREATE VIEW hourly AS
    SELECT hour * 3600 AS time, verdict, action, nullif(label, '') AS label,
           sum(messages) AS messages, sum(scan_us) AS scan_us
    FROM tally WHERE messages > 0 GROUP BY hour, verdict, action, label;
)sql";

constexpr const char* version_2 = R"sql(
ALTER TABLE decision ADD COLUMN login TEXT NOT NULL DEFAULT '';
ALTER TABLE decision ADD COLUMN host TEXT NOT NULL DEFAULT '';

-- One row. Times are seconds since 1970; `clock` is the latest that expiry has believed, or 0.
CREATE TABLE upkeep (clock INTEGER NOT NULL, lost INTEGER NOT NULL, last_loss INTEGER NOT NULL);
INSERT INTO upkeep SELECT ifnull(max(id) / 256000000, 0), 0, 0 FROM decision;
)sql";

}  // namespace

const DatabaseFormat& decision_log_format() {
    static constexpr std::array migrations = {version_1, version_2};
    static constexpr DatabaseFormat format{"decision log", 0x6E776463 /* "nwdc" */, migrations};
    return format;
}

}  // namespace nearword
