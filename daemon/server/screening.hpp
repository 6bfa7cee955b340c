// One message's way from bytes to a logged ruling, whichever protocol brought it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "daemon/config/policy.hpp"
#include "daemon/server/marking.hpp"
#include "daemon/server/service.hpp"

namespace nearword {

// What the protocol knows of a message besides its bytes.
struct Arrival {
    std::string_view source;  // "milter" or "spamd"
    Envelope envelope;
    std::string queue_id;
    std::string helo;
    std::size_t size = 0;
    bool truncated = false;
    Action harshest = Action::reject;  // that may be taken
    bool subject_is_fixed = false;
};

struct Outcome {
    bool shadow = false;  // leave the message exactly as it is
    Action action = Action::pass;
    double points = 0;
    Marks marks;
};

class Screening {
public:
    Screening(Service& service, Arrival arrival);

    [[nodiscard]] bool is_quick() const;

    // Has no effect outside this object.
    void judge(std::string_view raw);

    // One of these counts and logs the message. abandon() is safe while judge() is running.
    Outcome conclude();
    [[nodiscard]] Outcome abandon(std::string_view cause) const;

    [[nodiscard]] const Config& config() const { return *config_; }

    // After judge(). Nothing if the message passes unjudged.
    [[nodiscard]] const std::optional<Ruling>& ruling() const { return ruling_; }

private:
    [[nodiscard]] Decision begin_decision() const;
    [[nodiscard]] Outcome pass_unjudged(std::string_view cause,
                                        std::optional<Message> message) const;
    // Returns the decision's id, or nothing if the decision log is off.
    [[nodiscard]] std::string record(Decision decision, std::optional<Message> message) const;

    Service& service_;
    const std::shared_ptr<const Config> config_;
    const std::shared_ptr<const Filter> filter_;
    const Arrival arrival_;
    const std::chrono::steady_clock::time_point arrived_ = std::chrono::steady_clock::now();

    Message message_;
    std::optional<Verdict> verdict_;
    std::optional<Ruling> ruling_;
};

}  // namespace nearword
