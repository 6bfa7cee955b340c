// Answers spamc, Exim and other clients of SpamAssassin's spamd: one request on each connection.
#pragma once

#include <memory>

#include "daemon/server/session.hpp"

namespace nearword {

class Service;

std::unique_ptr<Session> open_spamd_session(Service& service, const Peer& peer);

}  // namespace nearword
