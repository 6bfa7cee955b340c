#include <set>

#include <catch2/catch.hpp>

#include "classifier/mail/address.hpp"
#include "classifier/mail/parse.hpp"
#include "classifier/starter/render.hpp"
#include "starter/starter_model.hpp"

namespace nearword::starter {
namespace {

TEST_CASE("starter: no language, layout or length tells the label") {
    std::map<std::string, std::array<double, 2>> counts;
    std::set<std::string_view> languages;
    std::set<std::string_view> bodies;
    for (const Record& record : shipped_records()) {
        INFO(record.field("Subject"));
        CHECK(bodies.insert(record.body).second);
        CHECK(parse_address(record.field("From")).domain().ends_with(".example"));
        languages.insert(record.language);
        const std::size_t size = record.body.size();
        for (const std::string_view kind : std::initializer_list<std::string_view>{
                 "all", record.language, record.is_html ? "html" : "plain",
                 size < 300   ? "short"
                 : size < 800 ? "medium"
                              : "long"}) {
            ++counts[std::string(kind)].at(static_cast<std::size_t>(record.label));
        }
    }
    CHECK(counts["all"][0] >= 600);
    CHECK(counts["all"][1] >= 400);
    CHECK(languages.size() >= 10);
    for (const auto& [kind, count] : counts) {
        INFO(kind);
        CHECK(count[1] / (count[0] + count[1]) == Approx(0.4).margin(0.12));
    }
}

TEST_CASE("starter: every record becomes mail that reads back, the same under either label") {
    for (Record record : shipped_records()) {
        const std::string raw = render(record);
        const Message message = parse_message(raw);
        INFO(raw);
        CHECK(message.text.find("](") == std::string::npos);
        CHECK(message.text.find("\uFFFD") == std::string::npos);
        CHECK_FALSE(message.text.empty());
        record.label = record.label == Label::ham ? Label::spam : Label::ham;
        CHECK(render(record) == raw);
    }
}

TEST_CASE("starter: a broken record is refused by its line") {
    CHECK_THROWS_WITH(read_records("=== good code en html\nFrom: a\n"),
                      Catch::Contains("=== good"));
    CHECK_THROWS_WITH(read_records("=== ham code en html\nTo: a\n"), Catch::Contains("To: a"));
}

TEST_CASE("starter: its model tells a lure from the notice that it imitates, and is not acted on") {
    const auto judge = [](const std::string& sender, const std::string& host) {
        return starter_model()->judge(
            parse_message("From: Wexford Bank <" + sender + ">\nSubject: Verify your account\n\n" +
                          "Dear customer, we noticed an unusual sign-in to your Wexford account. " +
                          "Please verify it now: https://" + host + "/verify\n"),
            {});
    };
    CHECK(judge("alerts@wexford.example", "www.wexford.example").score() < 0.5);
    const Verdict lure = judge("info@tilemart.example", "login.other.example");
    CHECK(lure.score() > 0.9);
    CHECK_FALSE(lure.learned_enough);
}

}  // namespace
}  // namespace nearword::starter
