#include "daemon/server/listening.hpp"

#include <array>
#include <memory>

#include <fmt/core.h>
#include <grp.h>
#include <netdb.h>
#include <sys/acl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "classifier/support/failure.hpp"
#include "daemon/config/endpoint.hpp"
#include "daemon/config/settings.hpp"

namespace nearword {
namespace {

class Umask {
public:
    explicit Umask(mode_t mask) : old_(umask(mask)) {}
    Umask(const Umask&) = delete;
    Umask& operator=(const Umask&) = delete;
    ~Umask() { umask(old_); }

private:
    mode_t old_;
};

FileDescriptor new_socket(int family) {
    FileDescriptor made(socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!made) throw system_failure(Exit::system, "socket");
    return made;
}

// Only root or a member may give a file to a group, but its owner may always admit one.
bool admit_group(const std::string& path, gid_t group) {
    if (lchown(path.c_str(), static_cast<uid_t>(-1), group) == 0) return true;
    const std::string rights = fmt::format("u::rw,g::rw,g:{}:rw,m::rw,o::-", group);
    const std::unique_ptr<void, int (*)(void*)> list(acl_from_text(rights.c_str()), acl_free);
    return acl_set_file(path.c_str(), ACL_TYPE_ACCESS, static_cast<acl_t>(list.get())) == 0;
}

void give_to_group(const std::string& path, const std::string& name) {
    const group* found = getgrnam(name.empty() ? "postfix" : name.c_str());
    if ((found != nullptr && admit_group(path, found->gr_gid)) || name.empty()) return;
    if (found == nullptr) throw Failure(Exit::config, "server.socket_group: no group " + name);
    throw system_failure(Exit::no_permission, fmt::format("giving {} to group {}", path, name));
}

FileDescriptor bind_unix(const std::string& path, const SocketAccess& access) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) {
        throw Failure(Exit::config, fmt::format("{}: a socket's path may have at most {} bytes",
                                                path, sizeof address.sun_path - 1));
    }
    path.copy(address.sun_path, path.size());
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);

    if (const Path folder = Path(path).parent_path(); !folder.empty()) {
        const Umask searchable(022);
        std::filesystem::create_directories(folder);
    }
    const bool is_left_over = std::filesystem::is_socket(std::filesystem::symlink_status(path)) &&
                              connect(new_socket(AF_UNIX).get(), generic, sizeof address) != 0 &&
                              errno == ECONNREFUSED;
    if (is_left_over) std::filesystem::remove(path);

    FileDescriptor bound = new_socket(AF_UNIX);
    const Umask mode(access.everyone ? 0111 : 0117);
    if (bind(bound.get(), generic, sizeof address) != 0) {
        throw system_failure(Exit::unavailable, "cannot listen on " + path);
    }
    if (!access.everyone) give_to_group(path, access.group);
    return bound;
}

// Of a name's addresses, IPv4 is preferred: any client can reach that one.
FileDescriptor bind_tcp(const Endpoint& endpoint) {
    const std::string port = std::to_string(endpoint.port);
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(endpoint.host.c_str(), port.c_str(), &hints, &found)) {
        throw Failure(Exit::config, fmt::format("{}: {}", endpoint.host, gai_strerror(error)));
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    while (found->ai_family != AF_INET && found->ai_next != nullptr) found = found->ai_next;

    FileDescriptor bound = new_socket(found->ai_family);
    const int on = 1;
    if (setsockopt(bound.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(bound.get(), found->ai_addr, found->ai_addrlen) != 0) {
        throw system_failure(Exit::unavailable,
                             fmt::format("cannot listen on {}:{}", endpoint.host, port));
    }
    return bound;
}

}  // namespace

FileDescriptor listen_on(const std::string& address, const SocketAccess& access) {
    const std::optional<Endpoint> endpoint = parse_endpoint(address);
    if (!endpoint) {
        throw Failure(Exit::usage, fmt::format("\"{}\" is not {}", address, listener.description));
    }
    FileDescriptor bound =
        endpoint->path.empty() ? bind_tcp(*endpoint) : bind_unix(endpoint->path, access);
    if (listen(bound.get(), SOMAXCONN) != 0) throw system_failure(Exit::unavailable, address);
    return bound;
}

std::string address_of(const FileDescriptor& socket) {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    if (getsockname(socket.get(), address, &size) != 0) {
        throw system_failure(Exit::system, fmt::format("descriptor {}", socket.get()));
    }
    if (storage.ss_family == AF_UNIX) {
        return std::string("unix:") + reinterpret_cast<sockaddr_un*>(&storage)->sun_path;
    }
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    if (storage.ss_family == AF_INET6) return fmt::format("inet:[{}]:{}", host.data(), port.data());
    return fmt::format("inet:{}:{}", host.data(), port.data());
}

}  // namespace nearword
