// How a command talks to the running daemon: one blocking connection.
#pragma once

#include <chrono>
#include <string_view>

#include "classifier/files/files.hpp"
#include "daemon/config/endpoint.hpp"

namespace nearword {

// Connecting, and each later read or write, gives up after `patience`. Empty, with errno set, if
// there is no connection. Throws Failure for an endpoint that cannot be an address.
FileDescriptor connect_to(const Endpoint& endpoint, std::chrono::seconds patience);

// False, with errno set, on failure. It raises no SIGPIPE.
bool send_all(const FileDescriptor& peer, std::string_view bytes);

}  // namespace nearword
