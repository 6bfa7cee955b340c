// Corrections, from the command line, the label socket, the web page and spamd's TELL.
//
// When a call returns, the label is on disk, the message's logged decisions carry it, and the next
// Snapshot::load() reflects it. Any thread or process may call at any time. A call may wait some
// seconds for the sample store, so keep it off the milter's reply path. Errors throw Failure.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"
#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample_labels.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

// An administrator's label outranks any user's and is not capped.
struct Submitter {
    std::string user;  // empty for an administrator
    [[nodiscard]] bool is_administrator() const { return user.empty(); }
};

LabelOutcome submit_label(const StateDirectory& state, const TrainingSettings& settings,
                          const Message& message, Label label, const Submitter& submitter = {});

// The same for many at the cost of one.
std::vector<LabelOutcome> submit_labels(const StateDirectory& state,
                                        const TrainingSettings& settings,
                                        std::span<const Message> messages, Label label,
                                        const Submitter& submitter = {});

// Undoes submit_label(): whatever label the message had from others stands again.
LabelOutcome withdraw_label(const StateDirectory& state, const TrainingSettings& settings,
                            const Message& message, const Submitter& submitter = {});

// Drops these messages and all their labels, and keeps later trainings from picking them up again.
// Returns how many had a label. The live model knows them until the next training.
std::size_t forget_messages(const StateDirectory& state, const TrainingSettings& settings,
                            std::span<const std::string> identities);

}  // namespace nearword
