// A child process that stays root and only opens files for reading.
//
// NFS and FUSE servers go by the user id and ignore capabilities. A process that could take root's
// id back could also write as root, so the one that parses mail asks this one instead.
#pragma once

#include <mutex>

#include <sys/types.h>

#include "classifier/files/files.hpp"

namespace nearword {

class RootOpener {
public:
    // Make it as root, before any thread starts. Throws Failure.
    RootOpener();
    RootOpener(const RootOpener&) = delete;
    RootOpener& operator=(const RootOpener&) = delete;
    ~RootOpener();

    // As openat(2), errno included, but flags that would write or create are ignored.
    FileDescriptor open(int folder, const char* name, int flags);

private:
    std::mutex turn_;
    FileDescriptor channel_;
    pid_t child_ = -1;
};

}  // namespace nearword
