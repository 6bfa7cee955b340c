#include <algorithm>

#include <catch2/catch.hpp>

#include "daemon/training/promotion.hpp"
#include "daemon/training/retention.hpp"

namespace nearword {
namespace {

using Catch::Contains;

constexpr std::int64_t day = seconds_per_day;

struct Examples {
    std::vector<Example> examples;

    void fill(int count, Label label, std::int64_t stored = 0, std::int64_t size = 10) {
        while (count-- > 0) {
            const SampleId id = std::ssize(examples);
            examples.push_back(
                {{.label = label}, id, {.stored = stored, .arrived = id, .size = size}});
        }
    }
};

// The live model has learned 200 ham and 200 spam, and gets all of them right.
struct Trial : Examples {
    std::vector<ScoredSample> learned;
    std::vector<double> candidate;
    std::vector<Example> dropped;
    double candidate_on_dropped = 5;
    double live_on_new = 5;

    Trial() {
        fill(200, Label::ham);
        fill(200, Label::spam);
        for (const Example& each : examples) {
            candidate.push_back(5 * sign_of(each.label));
            learned.push_back({each.sample, 0, candidate.back(), each.label});
        }
    }

    [[nodiscard]] std::string objection() const {
        return objection_to_promotion(
                   examples, dropped,
                   {candidate, learned, [&](SampleId) { return candidate_on_dropped; },
                    [&](SampleId) { return live_on_new; }})
            .value_or("");
    }
};

std::ptrdiff_t count_of(const std::vector<Example>& examples, Label label) {
    return std::ranges::count(examples, label, &Example::label);
}

}  // namespace

TEST_CASE_METHOD(Trial, "promotion: a few more errors are noise, and many are not") {
    std::fill_n(candidate.begin(), 9, 5);
    CHECK(objection().empty());
    std::fill_n(candidate.begin(), 10, 5);
    CHECK_THAT(objection(), Contains("gets 10 wrong where the live model gets 0"));
}

TEST_CASE_METHOD(Trial, "promotion: only a correction changes the right answer") {
    for (int index = 0; index < 50; ++index) {
        examples[index].label = Label::spam;
        candidate[index] = 5;
    }
    CHECK_THAT(objection(), Contains("an administrator labelled"));
    for (int index = 0; index < 50; ++index) examples[index].source = LabelSource::administrator;
    CHECK(objection().empty());
}

TEST_CASE_METHOD(Trial, "promotion: new mail is part of the trial") {
    fill(50, Label::spam);
    candidate.resize(examples.size(), -5);
    CHECK_THAT(objection(), Contains("50 newest samples"));
    live_on_new = -5;
    CHECK(objection().empty());
}

TEST_CASE_METHOD(Trial, "promotion: a loss that shows only on the dropped samples is seen") {
    dropped.assign(examples.begin() + 220, examples.end());
    examples.resize(220);
    CHECK(objection().empty());
    candidate_on_dropped = -5;
    CHECK_THAT(objection(), Contains("180 spam that the store's limits would drop"));
}

TEST_CASE_METHOD(Examples,
                 "retention: the count limit keeps recent mail, corrections and both classes") {
    fill(30, Label::spam);
    fill(200, Label::ham);
    examples[31].source = LabelSource::administrator;
    CHECK(plan_retention(examples, {.max_samples = 230}, {}).over_size.empty());
    const std::vector<Example> gone = plan_retention(examples, {.max_samples = 100}, {}).over_size;
    REQUIRE(count_of(gone, Label::ham) == 130);
    CHECK((gone.size() == 130 && gone[0].sample == 30 && gone[1].sample == 32));
}

TEST_CASE_METHOD(Examples, "retention: the size limit takes from the class that fills the store") {
    fill(100, Label::ham);
    fill(100, Label::spam, 0, 20'000);
    const std::vector<Example> gone = plan_retention(examples, {.max_mb = 1}, {}).over_size;
    CHECK((gone.size() == 48 && count_of(gone, Label::spam) == 48));
}

TEST_CASE_METHOD(Examples,
                 "retention: expiry is announced, and then new mail takes the old's place") {
    fill(100, Label::ham);
    fill(100, Label::spam);
    CHECK_FALSE(plan_retention(examples, {}, {.now = 700 * day}).announced);
    CHECK(plan_retention(examples, {}, {.now = 703 * day}).due == 200);
    CHECK(plan_retention(examples, {}, {9000 * day, 703 * day, 199}).expired.empty());

    fill(7, Label::spam, 731 * day);
    CHECK(plan_retention(examples, {}, {731 * day, std::nullopt, 199}).expired.empty());
    CHECK(plan_retention(examples, {}, {731 * day, 720 * day, 199}).expired.empty());
    const std::vector<Example> gone =
        plan_retention(examples, {}, {731 * day, 703 * day, 199}).expired;
    CHECK((gone.size() == 7 && count_of(gone, Label::spam) == 7));
}

TEST_CASE_METHOD(Examples, "retention: only a large class shrinks unasked, and slowly") {
    fill(10'000, Label::ham);
    fill(5010, Label::spam);
    const std::vector<Example> gone = plan_retention(examples, {}, {800 * day, 0, 20'000}).expired;
    CHECK((count_of(gone, Label::ham) == 200 && count_of(gone, Label::spam) == 10));
    CHECK(plan_retention(examples, {}, {.now = 800 * day, .expire_all = true}).expired.size() ==
          15'010 - 60);
}

}  // namespace nearword
