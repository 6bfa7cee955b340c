// Opens listening sockets. Call it before any thread starts, and before giving up root.
#pragma once

#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

// Who may connect to a Unix socket, besides its owner.
struct SocketAccess {
    bool everyone = false;  // for protocols that check their peer
    std::string group;      // otherwise; empty means postfix, if the socket can be given to it
};

// `address` is "unix:PATH" or "inet:HOST:PORT". A socket file that nobody listens on is replaced.
// Throws Failure.
FileDescriptor listen_on(const std::string& address, const SocketAccess& access);

// In the notation above.
std::string address_of(const FileDescriptor& socket);

}  // namespace nearword
