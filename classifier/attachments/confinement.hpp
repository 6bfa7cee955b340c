// The Landlock rules and the seccomp filter of a sandbox, prepared once.
#pragma once

#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

class Confinement {
public:
    Confinement();  // throws std::system_error if the kernel lacks either

    // Confines the calling thread for good. It only makes system calls, so it may follow vfork().
    [[nodiscard]] bool apply() const;

private:
    FileDescriptor file_rules_;
    std::string call_filter_;
};

// Returns `result`, or throws std::system_error if that is negative.
int checked_call(long result, const char* call);

}  // namespace nearword
