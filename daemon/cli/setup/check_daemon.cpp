// Opens a milter conversation: under socket activation, connecting alone succeeds with no daemon.
#include <array>

#include <fmt/core.h>
#include <sys/socket.h>

#include "classifier/support/failure.hpp"
#include "daemon/cli/setup/checkup.hpp"
#include "daemon/client_socket.hpp"
#include "milter/packet.hpp"

namespace nearword {
namespace {

constexpr std::chrono::seconds greeting_patience{3};

void negotiate(const std::string& address) {
    const std::optional<Endpoint> endpoint = parse_endpoint(address);
    if (!endpoint) throw Failure(Exit::config, address + " is not an address");
    const FileDescriptor peer = connect_to(*endpoint, greeting_patience);
    if (!peer) throw system_failure(Exit::unavailable, address);

    using namespace milter;
    const std::string offer =  // it has the same code and layout as the reply
        packet_of(Reply::negotiate, encoded(newest_version) +
                                        encoded(may::add_headers | may::change_headers) +
                                        encoded(0U));
    std::array<char, 5> head{};
    if (!send_all(peer, offer) ||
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
