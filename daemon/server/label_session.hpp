// The daemon's side of labels/protocol.hpp.
// The kernel says who the peer is.
#pragma once

#include <memory>

#include "daemon/server/session.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

struct Config;

std::unique_ptr<Session> open_label_session(const Store& store,
                                            std::shared_ptr<const Config> config, const Peer& peer);

}  // namespace nearword
