// Opens a milter conversation: under socket activation, connecting alone succeeds with no daemon.
#include <array>
#include <memory>

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "classifier/support/failure.hpp"
#include "classifier/support/files.hpp"
#include "daemon/cli/setup/checkup.hpp"
#include "daemon/config/endpoint.hpp"
#include "milter/packet.hpp"

namespace nearword {
namespace {

constexpr timeval patience{.tv_sec = 3};

// Empty on failure, with errno set.
FileDescriptor connect_to(const sockaddr* address, socklen_t size) {
    FileDescriptor peer(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
        setsockopt(peer.get(), SOL_SOCKET, option, &patience, sizeof patience);
    }
    return connect(peer.get(), address, size) == 0 ? std::move(peer) : FileDescriptor();
}

FileDescriptor connect_to(const Endpoint& endpoint) {
    if (!endpoint.path.empty()) {
        sockaddr_un address{.sun_family = AF_UNIX};
        endpoint.path.copy(address.sun_path, sizeof address.sun_path - 1);
        return connect_to(reinterpret_cast<const sockaddr*>(&address), sizeof address);
    }
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(endpoint.port);
    if (const int error = getaddrinfo(endpoint.host.c_str(), port.c_str(), &hints, &found)) {
        throw Failure(Exit::config, fmt::format("{}: {}", endpoint.host, gai_strerror(error)));
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    FileDescriptor peer;
    for (; found != nullptr && !peer; found = found->ai_next) {
        peer = connect_to(found->ai_addr, found->ai_addrlen);
    }
    return peer;
}

void negotiate(const std::string& address) {
    const std::optional<Endpoint> endpoint = parse_endpoint(address);
    if (!endpoint) throw Failure(Exit::config, address + " is not an address");
    const FileDescriptor peer = connect_to(*endpoint);
    if (!peer) throw system_failure(Exit::unavailable, address);

    using namespace milter;
    const std::string offer =  // it has the same code and layout as the reply
        packet_of(Reply::negotiate, encoded(newest_version) +
                                        encoded(may::add_headers | may::change_headers) +
                                        encoded(0U));
    std::array<char, 5> head{};
    if (send(peer.get(), offer.data(), offer.size(), MSG_NOSIGNAL) != std::ssize(offer) ||
        recv(peer.get(), head.data(), head.size(), MSG_WAITALL) != std::ssize(head) ||
        head.back() != static_cast<char>(Reply::negotiate)) {
        throw Failure(Exit::unavailable, address + " takes a connection, but no milter answers");
    }
}

}  // namespace

void check_daemon(const std::string& address, Findings& findings) {
    try {
        negotiate(address);
        Findings::fine("daemon", "answers on " + address);
    } catch (const Failure& failure) {
        findings.problem("daemon", failure.what(),
                         failure.exit() == Exit::no_permission
                             ? "run this check as root"
                             : fmt::format("systemctl restart nearword.socket nearword; without "
                                           "systemd, nearword serve --listen {}",
                                           address));
    }
}

}  // namespace nearword
