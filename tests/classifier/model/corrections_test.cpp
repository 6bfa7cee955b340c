#include "classifier/model/corrections.hpp"

#include <catch2/catch.hpp>

#include "tests/support/scratch.hpp"

namespace nearword {
namespace {

const Message offer{
    .subject = "Your garden shed is ready",
    .text =
        "Our craftsmen have finished the cedar garden shed that was reserved in your name. "
        "Confirm the delivery address before the weekend and we will waive the assembly fee. "
        "Unclaimed sheds go back to the warehouse on Monday morning."};

const Message variant{
    .subject = "Your cedar shed is ready",
    .text =
        "Dear neighbour, our craftsmen have finished the cedar garden shed that was reserved in "
        "your name. Confirm the delivery address before Friday and we will drop the assembly "
        "fee. Unclaimed sheds go back to the warehouse on Monday morning."};

const Message same_topic{
    .subject = "The garden shed",
    .text =
        "I looked at the shed on Monday morning and the roof is fine. Shall we paint it at the "
        "weekend? The delivery of the cedar boards is late, so the fence has to wait."};

Verdict corrected(const std::vector<Correction>& corrections, const Message& message,
                  double start) {
    const Scratch scratch;
    Verdict verdict{.log_odds = start, .evidence = {{.weight = start}}};
    Corrections(scratch.write("corrections", Corrections::seal(corrections)))
        .apply(message, verdict, true);
    return verdict;
}

}  // namespace

TEST_CASE("corrections: a message and its variants flip, and other mail keeps its score") {
    const std::vector<Correction> spam{{Sketch::of(offer), 5}};
    CHECK(corrected(spam, offer, -8).log_odds == 5);
    CHECK(corrected(spam, variant, -8).log_odds == 5);
    CHECK(corrected(spam, same_topic, -8).log_odds == -8);
    CHECK(corrected({{Sketch::of(offer), -5}}, variant, 8).log_odds == -5);
}

TEST_CASE("corrections: a shared footer or a quotation does not make a variant") {
    const std::string footer = "\n_____\n" + same_topic.text;
    const std::vector<Correction> spam{{Sketch::of({.text = "Cheap watches" + footer}), 5},
                                       {Sketch::of(offer), 5}};
    CHECK(corrected(spam, {.text = "Agreed, thanks" + footer}, -8).log_odds == -8);
    CHECK(corrected(spam, {.text = "Is this real?\n> " + offer.text}, -8).log_odds == -8);
}

TEST_CASE("corrections: a score that is surer already stays") {
    CHECK(corrected({{Sketch::of(offer), 5}}, offer, 9).log_odds == 9);
}

TEST_CASE("corrections: the evidence still adds up, strongest first") {
    const Verdict verdict = corrected({{Sketch::of(offer), 5}}, variant, -2);
    REQUIRE(verdict.evidence.size() == 2);
    CHECK(verdict.evidence[0].group == "corrections");
    CHECK(verdict.evidence[0].weight + verdict.evidence[1].weight == verdict.log_odds);
}

TEST_CASE("corrections: the closest counts, and of equals the newest") {
    CHECK(corrected({{Sketch::of(variant), -5}, {Sketch::of(offer), 5}}, offer, 0).log_odds == 5);
    CHECK(corrected({{Sketch::of(offer), -5}, {Sketch::of(offer), 5}}, offer, 0).log_odds == -5);
}

TEST_CASE("corrections: a message without words matches only its sender's copies") {
    const Message blank{.headers = {{"from", "a@example.net"}}, .attachments = {{"invoice.pdf"}}};
    Message other = blank;
    other.headers = {{"from", "b@example.org"}};
    CHECK(corrected({{Sketch::of(blank), 5}}, blank, -1).log_odds == 5);
    CHECK(corrected({{Sketch::of(blank), 5}}, other, -1).log_odds == -1);
}

}  // namespace nearword
