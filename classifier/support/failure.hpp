// A broken environment or unusable file throws a Failure that names the path and the cause.
// Malformed mail and packets never do: they are ordinary input.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace nearword {

// The values of sysexits.h.
enum class Exit {
    ok = 0,
    usage = 64,
    bad_data = 65,
    no_input = 66,
    unavailable = 69,
    our_bug = 70,
    system = 71,
    cannot_create = 73,
    io = 74,
    try_later = 75,
    no_permission = 77,
    config = 78,
};

class Failure : public std::runtime_error {
public:
    Failure(Exit exit, const std::string& message) : std::runtime_error(message), exit_(exit) {}
    [[nodiscard]] Exit exit() const { return exit_; }

private:
    Exit exit_;
};

// "<subject>: <what errno says>"
inline Failure system_failure(Exit exit, const std::string& subject) {
    const int cause = errno;
    return {cause == EACCES ? Exit::no_permission : exit,
            subject + ": " + std::generic_category().message(cause)};
}

}  // namespace nearword
