#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "classifier/support/ascii.hpp"
#include "classifier/support/failure.hpp"
#include "daemon/training/label_protocol.hpp"

namespace nearword {
namespace {

constexpr timeval patience{.tv_sec = 30};

FileDescriptor connect_to(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) {
        throw Failure(Exit::usage, path + ": too long for a socket's name");
    }
    std::ranges::copy(path, std::begin(address.sun_path));
    FileDescriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        setsockopt(connection.get(), SOL_SOCKET, option, &patience, sizeof patience);
    }
    if (connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
        throw system_failure(Exit::try_later, "cannot reach the daemon's label socket " + path);
    }
    return connection;
}

void send_all(const FileDescriptor& connection, std::string_view bytes, const std::string& path) {
    while (!bytes.empty()) {
        const ssize_t count = send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) throw system_failure(Exit::try_later, path);
        if (count > 0) bytes.remove_prefix(count);
    }
}

}  // namespace

void send_label(const Path& socket, Label label, const Submitter& submitter,
                std::string_view raw_message) {
    const FileDescriptor connection = connect_to(socket);
    send_all(connection, fmt::format("{} {} {}\n", label_protocol, name_of(label), submitter.user),
             socket);
    send_all(connection, raw_message, socket);
    shutdown(connection.get(), SHUT_WR);

    const std::string answer = read_all(connection.get(), socket);
    std::string_view reason = trimmed(answer);
    const std::string_view number = take_until(reason, ' ');
    int code = -1;
    std::from_chars(number.data(), number.data() + number.size(), code);
    if (code < 0) throw Failure(Exit::try_later, socket.string() + ": no answer to the label");
    if (code != 0) throw Failure(static_cast<Exit>(code), std::string(reason));
}

}  // namespace nearword
