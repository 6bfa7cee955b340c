#include "daemon/training/label_protocol.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <sys/socket.h>

#include "classifier/support/ascii.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/support/unicode.hpp"
#include "daemon/client_socket.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_submitter_bytes = 255;
constexpr std::chrono::seconds label_patience{30};

}  // namespace

Submitter submitter_named(std::string_view name) {
    if (name.size() > max_submitter_bytes || std::ranges::any_of(name, is_space) ||
        printable(name) != name) {
        throw Failure(Exit::usage,
                      fmt::format("a submitter is one printable word of up to {} bytes",
                                  max_submitter_bytes));
    }
    return {lowered(name)};
}

void send_label(const Path& socket, Label label, const Submitter& submitter,
                std::string_view raw_message) {
    const FileDescriptor connection = connect_to({.path = socket}, label_patience);
    const std::string head =
        fmt::format("{} {} {}\n", label_protocol, name_of(label), submitter.user);
    if (!connection || !send_all(connection, head) || !send_all(connection, raw_message)) {
        throw system_failure(Exit::try_later,
                             "cannot reach the daemon's label socket " + socket.string());
    }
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
