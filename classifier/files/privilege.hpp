// Root's work on another user's state. The process becomes that user for good, keeping only the
// right to read files, and that only while it opens the inputs that the command line names.
#pragma once

#include <optional>
#include <string>

#include <sys/stat.h>
#include <sys/types.h>

#include "classifier/files/files.hpp"

namespace nearword {

// Call both before any thread starts.
void become_user(uid_t user, gid_t group);
void give_up_input_access();

// While one lives, this thread may open whatever root could read on a local disk. It does nothing
// in a process that has not called become_user().
class InputAccess {
public:
    InputAccess();
    InputAccess(const InputAccess&) = delete;
    InputAccess& operator=(const InputAccess&) = delete;
    ~InputAccess();
};

// These reach what root could read over NFS too. `flags` are those of openat(2), besides O_RDONLY;
// an empty result leaves its cause in errno.
FileDescriptor open_input_at(int folder, const char* name, int flags);
std::optional<struct stat> status_of_input_at(int folder, const char* name, int flags);

// The same by path. They throw Failure.
struct stat status_of_input(const Path& path);
FileDescriptor open_input(const Path& path);
std::string read_input(const Path& path);

}  // namespace nearword
