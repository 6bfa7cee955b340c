// A label comes with the message alone. How that was delivered is known only to the decision log.
#pragma once

#include <optional>

#include "classifier/mail/envelope.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

class EnvelopeLookup {
public:
    explicit EnvelopeLookup(Store store) : store_(std::move(store)) {}

    // That of the first delivery, with the recipients of all. Empty if the log has none or cannot
    // be read, since no label is refused for that.
    [[nodiscard]] Envelope of(std::string_view identity);

private:
    Store store_;
    bool usable_ = store_.has_decision_log();
    std::optional<DecisionLog> log_;
};

}  // namespace nearword
