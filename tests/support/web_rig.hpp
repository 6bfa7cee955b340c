// The web handlers on a state of their own, with no socket.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/service/counters.hpp"
#include "daemon/store/snapshot.hpp"
#include "daemon/web/router.hpp"
#include "daemon/web/tokens.hpp"
#include "tests/support/decisions.hpp"

namespace nearword {

struct WebRig : LogRig {
    Config config;
    Counters counters;
    WebContext context{store, [this] { return std::make_shared<const Config>(config); },
                       [this] { return Snapshot::load(store); }, &counters};

    // As the page would send it.
    [[nodiscard]] Request request(std::string target, std::string body = "") const {
        return {body.empty() ? "GET" : "POST",
                std::move(target),
                "127.0.0.1:8025",
                "",
                "Bearer " + token_for(store, Access::review),
                std::move(body)};
    }
};

}  // namespace nearword
