// spamd's TELL, by which `spamc -L` teaches.
#pragma once

#include <string>
#include <string_view>

#include "classifier/support/failure.hpp"
#include "daemon/server/session.hpp"
#include "daemon/server/spamd_request.hpp"

namespace nearword {

class Service;

std::string spamd_error(Exit code, std::string_view cause);

// Stores or withdraws the label, as that of the request's user, if the peer may teach. It may wait
// for the disk.
std::string answer_tell(Service& service, const Peer& peer, const SpamdRequest& request);

}  // namespace nearword
