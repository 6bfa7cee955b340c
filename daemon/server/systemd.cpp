#include "daemon/server/systemd.hpp"

#include <cstddef>
#include <cstdlib>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "classifier/support/ascii.hpp"

namespace nearword {
namespace {

constexpr int first_inherited_descriptor = 3;

const char* variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

long long number_in(const char* name) { return std::strtoll(variable(name), nullptr, 10); }

}  // namespace

std::vector<InheritedSocket> inherited_sockets() {
    std::vector<InheritedSocket> sockets;
    if (number_in("LISTEN_PID") != getpid()) return sockets;
    std::string_view names = variable("LISTEN_FDNAMES");
    for (int i = 0; i < number_in("LISTEN_FDS"); ++i) {
        sockets.push_back(
            {std::string(take_until(names, ':')), FileDescriptor(first_inherited_descriptor + i)});
    }
    return sockets;
}

void notify_systemd(std::string_view state) {
    const std::string_view path = variable("NOTIFY_SOCKET");
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.empty() || path.size() >= sizeof address.sun_path) return;
    path.copy(address.sun_path, path.size());
    if (path.starts_with('@')) address.sun_path[0] = '\0';  // the abstract namespace
    const FileDescriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sendto(sender.get(), state.data(), state.size(), MSG_DONTWAIT | MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + path.size());
}

std::optional<std::chrono::microseconds> watchdog_timeout() {
    const long long process = number_in("WATCHDOG_PID");
    const long long timeout = number_in("WATCHDOG_USEC");
    if (timeout <= 0 || (process != 0 && process != getpid())) return std::nullopt;
    return std::chrono::microseconds(timeout);
}

}  // namespace nearword
