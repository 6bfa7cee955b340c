// The protocols of sd_notify(3) and sd_listen_fds(3). Linking libsystemd would slow every start of
// the program. Without systemd, these do nothing.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/support/files.hpp"

namespace nearword {

struct InheritedSocket {
    std::string name;  // its FileDescriptorName=
    FileDescriptor socket;
};

// Call it once.
std::vector<InheritedSocket> inherited_sockets();

// `state` is, for instance, "READY=1". It never waits.
void notify_systemd(std::string_view state);

// How long systemd waits for "WATCHDOG=1".
std::optional<std::chrono::microseconds> watchdog_timeout();

}  // namespace nearword
