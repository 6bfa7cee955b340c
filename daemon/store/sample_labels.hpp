// Who called which sample what, and whose word counts.
//
// Everybody's label is kept, so that taking one back restores the next. An administrator's label
// outranks a user's, which outranks a folder. Between administrators the latest change counts;
// between users, or between folders, ham does, because losing good mail is the worse mistake.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/store/sample_store.hpp"

namespace nearword {

inline constexpr std::int64_t seconds_per_day = 86'400;

// `listed` is an administrator's `train --ham` or `--spam`. Saying it again changes nothing.
enum class Origin { folder, user, listed, administrator };

constexpr bool is_trusted(Origin origin) { return origin >= Origin::listed; }
constexpr bool is_correction(Origin origin) {
    return origin == Origin::user || origin == Origin::administrator;
}

struct Claim {
    Origin origin = Origin::listed;
    std::string submitter;
    Label label = Label::ham;
    std::optional<bool> disputed;  // by the model of the time
    std::string sketch;            // of a correction
};

// A sample with the label that decides it.
struct Lesson {
    SampleId sample = 0;
    Claim claim;
    std::int64_t given = 0;
    std::int64_t revision = 0;
    std::int64_t stored = 0;
    std::int64_t arrived = 0;
    std::int64_t size = 0;
    std::int64_t checksum = 0;
    double weight = 1;
};

enum class LabelOutcome {
    learned,
    relabelled,
    duplicate,  // it had this label already
    outranked,  // recorded, but a stronger label stands
    forgotten,  // it is forgotten, and only an administrator's correction brings it back
    withdrawn,  // this submitter's label was taken back
    over_rate,  // not recorded: this submitter has used up max_labels_per_day
};

std::string_view name_of(LabelOutcome outcome);

LabelOutcome give_label(SampleStore& store, SampleId sample, const Claim& claim,
                        std::int64_t revision);
void take_label_back(SampleStore& store, SampleId sample, Origin origin,
                     std::string_view submitter);

// Returns the samples concerned. A folder does not give the same labels again.
std::vector<SampleId> withdraw_submitter(SampleStore& store, std::string_view submitter);

// Those of samples whose content is gone.
void drop_orphaned_labels(SampleStore& store);

std::optional<Label> label_of(SampleStore& store, SampleId sample);
bool has_folder_label(SampleStore& store, SampleId sample, std::string_view owner);
void note_dispute(SampleStore& store, const Lesson& lesson);

// Counts one more label for today, unless that would pass the limit.
bool spend_rate(SampleStore& store, std::string_view submitter, std::int64_t limit);
void forget_rate(SampleStore& store, std::string_view submitter);

// In the order stored, without sketches.
std::vector<Lesson> all_lessons(SampleStore& store);

// Newest first.
std::vector<Lesson> corrections_after(SampleStore& store, std::int64_t revision);

// Of the samples that this submitter labelled, and of those whose content is `wanted`.
std::set<std::string> identities_involving(SampleStore& store, std::string_view submitter,
                                           const std::function<bool(const Message&)>& wanted);

}  // namespace nearword
