#include "classifier/files/privilege.hpp"

#include <array>
#include <cstdint>

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "classifier/files/root_opener.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

std::uint32_t kept_capability = 0;
std::optional<RootOpener> root_opener;
thread_local int open_accesses = 0;

// Capabilities belong to a thread, so one thread's access never widens another's.
bool set_capabilities(std::uint32_t effective, std::uint32_t permitted) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    Capabilities sets{{{effective, permitted, 0}}};
    return syscall(SYS_capset, &header, sets.data()) == 0;
}

// Containers often lack the narrow capability and have only the one that also allows writing.
std::uint32_t capability_to_read() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    Capabilities sets{};
    if (syscall(SYS_capget, &header, sets.data()) != 0) return 0;
    const std::uint32_t narrow = sets[0].permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    return narrow != 0 ? narrow : sets[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
}

}  // namespace

void become_user(uid_t user, gid_t group) {
    root_opener.emplace();
    const std::uint32_t reading = capability_to_read();
    if (prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) != 0 || setgroups(1, &group) != 0 ||
        setresgid(group, group, group) != 0 || setresuid(user, user, user) != 0 ||
        !set_capabilities(0, reading)) {
        throw system_failure(Exit::system, "cannot become user " + std::to_string(user));
    }
    kept_capability = reading;
}

void give_up_input_access() {
    root_opener.reset();
    if (kept_capability == 0) return;
    if (!set_capabilities(0, 0)) throw system_failure(Exit::system, "cannot drop capabilities");
    kept_capability = 0;
}

InputAccess::InputAccess() {
    if (kept_capability != 0 && open_accesses++ == 0) {
        set_capabilities(kept_capability, kept_capability);
    }
}

InputAccess::~InputAccess() {
    if (kept_capability != 0 && --open_accesses == 0) set_capabilities(0, kept_capability);
}

FileDescriptor open_input_at(int folder, const char* name, int flags) {
    const InputAccess access;
    FileDescriptor file(openat(folder, name, O_RDONLY | O_CLOEXEC | flags));
    if (file || errno != EACCES || !root_opener) return file;
    return root_opener->open(folder, name, flags);
}

std::optional<struct stat> status_of_input_at(int folder, const char* name, int flags) {
    const InputAccess access;
    struct stat status {};
    const int follow = (flags & O_NOFOLLOW) != 0 ? AT_SYMLINK_NOFOLLOW : 0;
    if (fstatat(folder, name, &status, follow) == 0) return status;
    if (errno != EACCES || !root_opener) return std::nullopt;
    const FileDescriptor file = root_opener->open(folder, name, flags | O_PATH);
    if (file && fstat(file.get(), &status) == 0) return status;
    return std::nullopt;
}

struct stat status_of_input(const Path& path) {
    const std::optional<struct stat> status = status_of_input_at(AT_FDCWD, path.c_str(), 0);
    if (!status) throw system_failure(Exit::no_input, path);
    return *status;
}

FileDescriptor open_input(const Path& path) {
    FileDescriptor file = open_input_at(AT_FDCWD, path.c_str(), 0);
    if (!file) throw system_failure(Exit::no_input, path);
    return file;
}

std::string read_input(const Path& path) { return read_all(open_input(path).get(), path); }

}  // namespace nearword
