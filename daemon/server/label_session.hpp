// The daemon's side of labels/protocol.hpp. The caller is checked before its message is kept.
#pragma once

#include <memory>

#include "daemon/server/session.hpp"

namespace nearword {

class Service;

std::unique_ptr<Session> open_label_session(Service& service, const Peer& peer);

}  // namespace nearword
