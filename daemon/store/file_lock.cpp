#include "daemon/store/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "classifier/support/failure.hpp"

namespace nearword {

FileDescriptor locked(const Path& path, int how) {
    FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file) throw system_failure(Exit::cannot_create, path);
    while (flock(file.get(), how) != 0) {
        if (errno == EWOULDBLOCK) return FileDescriptor();
        if (errno != EINTR) throw system_failure(Exit::io, path);
    }
    return file;
}

}  // namespace nearword
