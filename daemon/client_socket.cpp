#include "daemon/client_socket.hpp"

#include <memory>

#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

FileDescriptor dial(const sockaddr* address, socklen_t size, std::chrono::seconds patience) {
    FileDescriptor peer(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval limit{.tv_sec = patience.count()};
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
        setsockopt(peer.get(), SOL_SOCKET, option, &limit, sizeof limit);
    }
    return connect(peer.get(), address, size) == 0 ? std::move(peer) : FileDescriptor();
}

}  // namespace

FileDescriptor connect_to(const Endpoint& endpoint, std::chrono::seconds patience) {
    if (endpoint.host.empty()) {
        sockaddr_un address{.sun_family = AF_UNIX};
        if (endpoint.path.size() >= sizeof address.sun_path) {
            throw Failure(Exit::usage, endpoint.path + ": too long for a socket's name");
        }
        endpoint.path.copy(address.sun_path, endpoint.path.size());
        return dial(reinterpret_cast<const sockaddr*>(&address), sizeof address, patience);
    }
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(endpoint.port);
    if (const int error = getaddrinfo(endpoint.host.c_str(), port.c_str(), &hints, &found)) {
        throw Failure(Exit::config, endpoint.host + ": " + gai_strerror(error));
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    FileDescriptor peer;
    for (; found != nullptr && !peer; found = found->ai_next) {
        peer = dial(found->ai_addr, found->ai_addrlen, patience);
    }
    return peer;
}

bool send_all(const FileDescriptor& peer, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = send(peer.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(count);
    }
    return true;
}

}  // namespace nearword
