#include <filesystem>

#include <catch2/catch.hpp>

#include "classifier/mail/stored.hpp"
#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/table.hpp"
#include "classifier/vectors/text_vector.hpp"
#include "daemon/store/decision_meaning.hpp"
#include "tests/support/decisions.hpp"

namespace nearword {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using std::chrono::days;

void expire(LogRig& rig, const Retention& retention) {
    while (rig.log.expire_some(retention, rig.now)) continue;
}

std::int64_t rows_in(LogRig& rig, const std::string& table) {
    return rig.log.database().integer("SELECT count(*) FROM " + table);
}

std::shared_ptr<const VectorTable> table_where_cash_is(float near_money) {
    FloatTable source{.dimensions = 2};
    source.add({"money"}, std::vector{1.0F, 0.0F});
    source.add({"lunch"}, std::vector{0.0F, 1.0F});
    source.add({"cash"}, std::vector{near_money, 1 - near_money});
    return VectorTable::build(source);
}

}  // namespace

TEST_CASE("decision ids read back, in either case, and sort by time") {
    const Moment now = present_moment();
    const DecisionId id = DecisionId::first_at(now);
    CHECK(id.time() == now);
    CHECK(DecisionId::parse(id.text()) == id);
    CHECK(DecisionId::parse("0000000000AZ") == DecisionId::parse("0000000000az"));
    CHECK(id.text() < DecisionId::first_at(now + 1us).text());
    CHECK_FALSE(DecisionId::parse("4F2A91C07B"));
    CHECK_FALSE(DecisionId::parse("0000000000-0"));
}

TEST_CASE_METHOD(LogRig, "decision log: a decision comes back with its evidence and content",
                 "[store]") {
    const Message message = message_about("offer");
    const DecisionId id = add(message, decision_scoring(3.25));
    const LoggedDecision read = decision_named(log, id.text());
    const Verdict verdict = read.judgement.value_or(Verdict());
    CHECK(read.message_id == "offer@example.net");
    CHECK(read.recipients == std::vector<std::string>{"user@example.org"});
    CHECK(read.thresholds.spam == 0.9);
    CHECK_FALSE(read.thresholds.reject);
    CHECK(verdict.log_odds == 3.25);
    CHECK(verdict.evidence.at(0).via == "money");
    CHECK(verdict.evidence.at(0).weight == Approx(3.25));
    CHECK(content_named(log, "4f2a91c07b") == message);
}

TEST_CASE_METHOD(LogRig, "decision log: a reused queue id shows all, but names none to learn",
                 "[store]") {
    add(message_about("first"));
    add(message_about("second"));
    CHECK(decisions_named(log, "4F2A91C07B").size() == 2);
    CHECK_THROWS_WITH(content_named(log, "4F2A91C07B"), Contains("2 decisions"));
    CHECK_THROWS_WITH(decisions_named(log, ""), Contains("no decision"));
}

TEST_CASE_METHOD(LogRig, "decision log: each condition narrows a search", "[store]") {
    LoggedDecision other = decision_scoring(4);
    other.queue_id = "77AB";
    other.envelope_sender = "News@Example.COM";
    other.recipients = {"desk@example.org", "boss@example.edu"};
    const DecisionId first = add(message_about("Lunch"));
    add(message_about("ÜBER_100%"), other);
    log.set_label(identity_of(message_about("ÜBER_100%")), Label::ham);
    log.set_label(identity_of(message_about("Lunch")), Label::ham);

    CHECK(found({}) == "ÜBER_100% Lunch");
    for (const DecisionQuery& query :
         std::vector<DecisionQuery>{{.since = first.time() + 1us},
                                    {.after = first},
                                    {.except = first},
                                    {.queue_id = "77ab"},
                                    {.message_id = "<ÜBER_100%@example.net>"},
                                    {.sender = "news@example.com"},
                                    {.sender = "@EXAMPLE.com"},
                                    {.sender = "news"},
                                    {.recipient = "<boss@example.edu>"},
                                    {.sender = "sales@example.net", .recipient = "@example.edu"},
                                    {.subject = "über"},
                                    {.subject = "%"},
                                    {.anything = "77AB"},
                                    {.anything = "desk@example.org"},
                                    {.anything = "ber_1"},
                                    {.verdict = "spam"},
                                    {.action = "tag"},
                                    {.min_score = 0.5},
                                    {.sender = "@example.net", .mistaken = true},
                                    {.changed_by = 5},
                                    {.limit = 1}}) {
        CHECK(found(query) == "ÜBER_100%");
    }
    CHECK(found({.until = first.time() + 1us}) == "Lunch");
    CHECK(found({.anything = first.text()}) == "Lunch");
    CHECK(found({.sender = "desk@example.org"}).empty());
    CHECK(found({.subject = "' OR 1 --"}).empty());
    CHECK(found({.anything = "\xff"}).empty());
}

TEST_CASE_METHOD(LogRig, "decision log: what a sender makes huge or invalid is bounded and expires",
                 "[store]") {
    LoggedDecision decision = decision_scoring(1);
    decision.envelope_sender = std::string(5000, '\xff') + "@example.net";
    decision.recipients.assign(DecisionLog::max_recipients + 1,
                               std::string("a\0\"@example.org", 15));
    const LoggedDecision read =
        decision_named(log, add(message_about(std::string(5000, 'x')), decision).text());
    CHECK(read.subject.size() == DecisionLog::max_field_bytes);
    CHECK(read.envelope_sender.size() <= DecisionLog::max_field_bytes);
    CHECK(read.recipients.size() == DecisionLog::max_recipients);
    expire(*this, {.decisions = days(0)});
    for (const char* table : {"decision", "party", "evidence", "content", "tally"}) {
        CHECK(rows_in(*this, table) == 0);
    }
}

TEST_CASE_METHOD(LogRig, "decision log: content expires before rows, and the file shrinks") {
    DecisionId id;
    for (const int age : {100, 20, 1}) {
        next = now - days(age);
        for (int copy = 0; copy < 10; ++copy)
            id = add(message_about("big", std::string(100'000, 'x')));
    }
    expire(*this, {days(200), days(200)});
    REQUIRE(std::filesystem::file_size(log.file()) > 3'000'000);

    expire(*this, {});
    CHECK(rows_in(*this, "decision") == 20);
    CHECK(rows_in(*this, "content") == 10);
    CHECK(std::filesystem::file_size(log.file()) < 1'200'000);

    expire(*this, {.max_bytes = 500'000});
    CHECK(rows_in(*this, "decision") == 20);
    CHECK(log.content(id));
    CHECK(std::filesystem::file_size(log.file()) <= 500'000);
}

TEST_CASE_METHOD(LogRig, "decision log: for size, content goes first and only as much as must",
                 "[store]") {
    for (int copy = 0; copy < 10; ++copy) add(message_about("big", std::string(100'000, 'x')));
    expire(*this, {.max_bytes = 650'000});
    CHECK(rows_in(*this, "decision") == 10);
    CHECK((rows_in(*this, "content") >= 4 && rows_in(*this, "content") <= 6));
    expire(*this, {.max_bytes = 1, .is_spool = true});
    CHECK(log.losses().decisions == 10);
}

TEST_CASE_METHOD(LogRig, "decision log: an id that is taken is skipped", "[store]") {
    add(message_about("offer"));
    const std::vector<LogEntry> entries = log.oldest(10, 1000);
    CHECK(log.add(entries) == 0);
    CHECK(found({}) == "offer");
}

TEST_CASE_METHOD(LogRig, "decision log: a leap of the clock is believed only as time passes",
                 "[store]") {
    const Moment start = std::chrono::floor<std::chrono::seconds>(now);
    CHECK(log.trusted_time(start, 0s) == start);
    CHECK(log.trusted_time(start + days(400), 0s) == start);
    CHECK(log.trusted_time(start + days(400), 60s) == start + 120s);
    CHECK(log.trusted_time(start - days(400), 60s) == start - days(400));
    CHECK(log.trusted_time(start + days(2), 0s) == start + days(2));
    CHECK(log.trusted_time(start + days(12), days(5)) == start + days(12));
}

TEST_CASE_METHOD(LogRig, "decision log: a search by meaning never mixes two tables", "[store]") {
    const auto nearest_to_cash = [&](const VectorTable& table) {
        index_meanings(log, table);
        std::string subjects;
        for (const auto& each : find_similar(log, table, text_vector(table, "cash"), {})) {
            subjects += each.decision.subject + ' ';
        }
        return subjects;
    };
    next = now - days(20);
    add(message_about("old", "money money"));
    next = now;
    add(message_about("meal", "lunch"));
    add(message_about("pay", "money lunch money money"));
    add(message_about("unknown", "zzz"));
    CHECK(nearest_to_cash(*table_where_cash_is(1)) == "old pay meal ");
    expire(*this, {});
    CHECK(nearest_to_cash(*table_where_cash_is(1)) == "old pay meal ");
    CHECK(nearest_to_cash(*table_where_cash_is(0)) == "meal pay ");
}

TEST_CASE_METHOD(LogRig, "decision log: a long export visits each decision once", "[store]") {
    std::vector<LogEntry> entries(2001, {decision_scoring(1)});
    for (LogEntry& entry : entries) entry.decision.id = DecisionId::first_at(next += 1us);
    log.add(entries);
    for (const std::int64_t limit : {1000, 1001, 5000}) {
        std::int64_t visited = 0;
        visit_decisions(log, {.limit = limit}, [&](const LoggedDecision& decision) {
            visited += decision.id.time() == next - visited * 1us ? 1 : 10'000;
        });
        CHECK(visited == std::min<std::int64_t>(limit, 2001));
    }
}

TEST_CASE("decision log: format 1 is read, and a newer one is refused untouched") {
    const Scratch scratch;
    const Path file = scratch.write("decisions.db", read_file("tests/data/formats/decisions-1.db"));
    {
        DecisionLog log(file);
        const LoggedDecision decision =
            find_decisions(log, {.recipient = "user@example.org"}).at(0);
        CHECK(decision.verdict == "spam");
        CHECK(decision_named(log, "4F2A91C07B").judgement.value_or(Verdict()).evidence.at(0).via ==
              "money");
        CHECK(content_named(log, decision.id.text()).text == "Claim your cash");
        log.database().execute("PRAGMA user_version = 99");
    }
    const std::string newer = read_file(file);
    CHECK_THROWS_WITH(DecisionLog(file), Contains("format 99") && Contains("up to format"));
    CHECK(read_file(file) == newer);
}

}  // namespace nearword
