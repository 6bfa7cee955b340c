#include "classifier/files/root_opener.hpp"

#include <array>
#include <climits>
#include <cstring>
#include <optional>
#include <string_view>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

constexpr int harmless_flags = O_DIRECTORY | O_NOFOLLOW | O_NONBLOCK | O_PATH;

struct OpenRequest {
    int flags;
    std::array<char, PATH_MAX> name;
};

// One datagram: a value, and room for one descriptor.
template <class Value>
struct Datagram {
    explicit Datagram(Value& value) : data{&value, sizeof value} {}

    iovec data;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{.msg_iov = &data,
                  .msg_iovlen = 1,
                  .msg_control = control.data(),
                  .msg_controllen = control.size()};
};

// A negative `descriptor` is not sent.
template <class Value>
bool send_with_descriptor(int channel, Value value, int descriptor) {
    Datagram datagram(value);
    cmsghdr* const passed = CMSG_FIRSTHDR(&datagram.header);
    *passed = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(passed), &descriptor, sizeof descriptor);
    if (descriptor < 0) datagram.header.msg_controllen = 0;
    return TEMP_FAILURE_RETRY(sendmsg(channel, &datagram.header, MSG_NOSIGNAL)) > 0;
}

// Nothing if the other side has gone.
template <class Value>
std::optional<FileDescriptor> receive_with_descriptor(int channel, Value& value) {
    Datagram datagram(value);
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &datagram.header, MSG_CMSG_CLOEXEC)) != sizeof value) {
        return std::nullopt;
    }
    int descriptor = -1;
    if (const cmsghdr* const passed = CMSG_FIRSTHDR(&datagram.header)) {
        std::memcpy(&descriptor, CMSG_DATA(passed), sizeof descriptor);
    }
    return FileDescriptor(descriptor);
}

[[noreturn]] void answer_open_requests(int channel) {
    // It must not keep its parent's pipes, sockets and locks open.
    dup2(channel, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    OpenRequest request{};
    while (const auto folder = receive_with_descriptor(STDIN_FILENO, request)) {
        request.name.back() = '\0';
        const FileDescriptor file(openat(*folder ? folder->get() : AT_FDCWD, request.name.data(),
                                         O_RDONLY | O_NOCTTY | (request.flags & harmless_flags)));
        send_with_descriptor(STDIN_FILENO, file ? 0 : errno, file.get());
    }
    _exit(0);
}

}  // namespace

RootOpener::RootOpener() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw system_failure(Exit::system, "socketpair");
    }
    channel_ = FileDescriptor(ends[0]);
    const FileDescriptor childs_end(ends[1]);
    child_ = fork();
    if (child_ < 0) throw system_failure(Exit::system, "fork");
    if (child_ == 0) answer_open_requests(childs_end.get());
}

RootOpener::~RootOpener() {
    shutdown(channel_.get(), SHUT_RDWR);
    waitpid(child_, nullptr, 0);
}

FileDescriptor RootOpener::open(int folder, const char* name, int flags) {
    OpenRequest request{.flags = flags};
    std::string_view(name).copy(request.name.data(), request.name.size());
    int error = EACCES;
    std::optional<FileDescriptor> file;
    if (const std::scoped_lock lock(turn_); send_with_descriptor(channel_.get(), request, folder)) {
        file = receive_with_descriptor(channel_.get(), error);
    }
    errno = error != 0 ? error : EMFILE;  // all that keeps an opened file from arriving
    return std::move(file).value_or(FileDescriptor());
}

}  // namespace nearword
