#pragma once

#include "classifier/files/files.hpp"

namespace nearword {

// Takes a lock as flock(2) does, creating the file. Empty if another holds it and `how` says not
// to wait.
FileDescriptor locked(const Path& path, int how);

}  // namespace nearword
