#include "daemon/store/sample_store.hpp"

#include <algorithm>
#include <ctime>

#include <catch2/catch.hpp>

#include "daemon/store/sample_labels.hpp"
#include "daemon/store/sample_limits.hpp"
#include "daemon/training/influence.hpp"

namespace nearword {
namespace {

using enum LabelOutcome;

struct Samples {
    SampleStore store{Path(":memory:")};

    SampleId add(int number, std::size_t size = 10) {
        const Message message{.subject = std::to_string(number), .text = std::string(size, 'x')};
        return store.add(SampleContent::of(message, 1'000'000 + number), true).id;
    }

    LabelOutcome say(SampleId sample, Origin origin, const std::string& who, Label label) {
        return give_label(store, sample, {origin, who, label}, store.next_revision());
    }

    std::vector<SampleId> fill(int from, int count, Label label, std::size_t size = 10) {
        std::vector<SampleId> samples;
        for (int number = from; number < from + count; ++number) {
            say(samples.emplace_back(add(number, size)), Origin::listed, "", label);
        }
        return samples;
    }

    std::ptrdiff_t count(Label label) {
        return std::ranges::count(all_lessons(store), label,
                                  [](const Lesson& lesson) { return lesson.claim.label; });
    }
};

void add_lessons(std::vector<Lesson>& lessons, int count, const Claim& claim, int day = 0) {
    lessons.insert(lessons.end(), count, {.claim = claim, .given = day * seconds_per_day});
}

double weight_of(std::vector<Lesson> lessons, std::string_view submitter) {
    cap_influence(lessons, {});
    double sum = 0;
    for (const Lesson& lesson : lessons)
        sum += lesson.claim.submitter == submitter ? lesson.weight : 0;
    return sum;
}

}  // namespace

TEST_CASE_METHOD(Samples, "samples: an administrator outranks a user, who outranks a folder") {
    const SampleId sample = add(1);
    CHECK(say(sample, Origin::folder, "ann", Label::ham) == learned);
    CHECK(say(sample, Origin::user, "bob", Label::spam) == relabelled);
    CHECK(say(sample, Origin::folder, "cat", Label::ham) == outranked);
    CHECK(say(sample, Origin::administrator, "", Label::ham) == relabelled);
    CHECK(say(sample, Origin::user, "bob", Label::spam) == outranked);
    take_label_back(store, sample, Origin::administrator, "");
    CHECK(label_of(store, sample) == Label::spam);
    CHECK(withdraw_submitter(store, "bob") == std::vector{sample});
    CHECK(label_of(store, sample) == Label::ham);
}

TEST_CASE_METHOD(Samples, "samples: between users ham stands, in either order") {
    const bool ham_first = GENERATE(true, false);
    const SampleId sample = add(1);
    say(sample, Origin::user, "ann", ham_first ? Label::ham : Label::spam);
    say(sample, Origin::user, "bob", ham_first ? Label::spam : Label::ham);
    CHECK(label_of(store, sample) == Label::ham);
}

TEST_CASE_METHOD(Samples, "samples: reading a mailbox again does not undo a correction") {
    const SampleId sample = add(1);
    say(sample, Origin::listed, "", Label::spam);
    say(sample, Origin::administrator, "", Label::ham);
    CHECK(say(sample, Origin::listed, "", Label::spam) == outranked);

    const SampleId other = add(2);
    say(other, Origin::administrator, "", Label::ham);
    CHECK(say(other, Origin::listed, "", Label::spam) == relabelled);
}

TEST_CASE_METHOD(Samples, "samples: a withdrawn move does not come back through its folder") {
    const SampleId sample = add(1);
    say(sample, Origin::user, "bob", Label::spam);
    withdraw_submitter(store, "bob");
    CHECK(say(sample, Origin::folder, "bob", Label::spam) == forgotten);
    CHECK_FALSE(label_of(store, sample));
    CHECK(say(sample, Origin::folder, "bob", Label::ham) == learned);
}

TEST_CASE_METHOD(Samples, "samples: of two copies the same one is kept in either order") {
    const Message plain{.text = "Hello"};
    const Message relayed{.headers = {{"x-relay", "1"}}, .text = "Hello"};
    SampleStore other(Path(":memory:"));
    store.add(SampleContent::of(plain, 0), true);
    other.add(SampleContent::of(relayed, 0), true);
    CHECK(store.add(SampleContent::of(relayed, 0), true).id == 1);
    CHECK(other.add(SampleContent::of(plain, 0), true).id == 1);
    CHECK(store.content(1) == other.content(1));
}

TEST_CASE_METHOD(Samples, "samples: each submitter has a daily rate") {
    CHECK(spend_rate(store, "ann", 2));
    CHECK(spend_rate(store, "ann", 2));
    CHECK_FALSE(spend_rate(store, "ann", 2));
    CHECK(spend_rate(store, "bob", 2));
}

TEST_CASE_METHOD(Samples,
                 "samples: the count limit keeps recent mail, corrections and both classes") {
    const std::vector<SampleId> spam = fill(0, 30, Label::spam);
    const std::vector<SampleId> ham = fill(100, 200, Label::ham);
    say(ham[1], Origin::administrator, "", Label::ham);
    CHECK(enforce_sample_limits(store, {.max_samples = 230}, std::time(nullptr)) == 0);
    CHECK(enforce_sample_limits(store, {.max_samples = 100}, std::time(nullptr)) == 130);
    CHECK(count(Label::spam) == 30);
    CHECK(label_of(store, ham[1]));
    CHECK_FALSE(label_of(store, ham[2]));
    CHECK(label_of(store, ham.back()));
    CHECK(store.content(ham[2]) == Message{});
}

TEST_CASE_METHOD(Samples, "samples: the size limit takes from the class that fills the store") {
    fill(0, 100, Label::ham);
    fill(100, 100, Label::spam, 20'000);
    enforce_sample_limits(store, {.max_mb = 1}, std::time(nullptr));
    CHECK(count(Label::ham) == 100);
    CHECK(count(Label::spam) == 52);
}

TEST_CASE_METHOD(Samples, "samples: age counts from storing, and leaves enough for a model") {
    fill(0, 100, Label::ham);
    fill(100, 100, Label::spam);
    CHECK(enforce_sample_limits(store, {}, std::time(nullptr) + 729 * seconds_per_day) == 0);
    enforce_sample_limits(store, {}, std::time(nullptr) + 731 * seconds_per_day);
    CHECK(count(Label::ham) == 40);
    CHECK(count(Label::spam) == 20);
}

TEST_CASE("influence: a trickle of disputes counts in full, and a flood not at all") {
    std::vector<Lesson> lessons;
    add_lessons(lessons, 1000, {Origin::listed, "", Label::spam, true});
    add_lessons(lessons, 25, {Origin::user, "ann", Label::spam, true});
    add_lessons(lessons, 500, {Origin::user, "bob", Label::spam, true});
    add_lessons(lessons, 20, {Origin::user, "bob", Label::spam, false});
    add_lessons(lessons, 5000, {Origin::folder, "cat", Label::ham, false});
    add_lessons(lessons, 100, {Origin::folder, "cat", Label::ham, true});
    CHECK(weight_of(lessons, "") == 1000);
    CHECK(weight_of(lessons, "ann") == 25);
    CHECK(weight_of(lessons, "bob") == 0);
    CHECK(weight_of(lessons, "cat") == 5100);
}

TEST_CASE("influence: disputes spread over many days stay a small share") {
    std::vector<Lesson> lessons;
    add_lessons(lessons, 1000, {Origin::listed, "", Label::spam});
    for (int day = 0; day < 20; ++day) {
        add_lessons(lessons, 25, {Origin::user, "bob", Label::spam, true}, day);
    }
    CHECK(weight_of(lessons, "bob") == Approx(100));
}

}  // namespace nearword
