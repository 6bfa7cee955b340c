#include "daemon/cli/child_process.hpp"

#include <array>
#include <cstdlib>

#include <sys/wait.h>
#include <unistd.h>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {

std::string computed_by_child(const std::function<std::string()>& compute) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw system_failure(Exit::system, "pipe");
    const FileDescriptor reading(ends[0]);
    FileDescriptor writing(ends[1]);
    const pid_t child = fork();
    if (child < 0) throw system_failure(Exit::system, "fork");
    if (child == 0) {
        write_all(writing.get(), compute(), "pipe");
        std::exit(0);
    }
    writing = FileDescriptor();
    std::string answer = read_all(reading.get(), "pipe");
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFEXITED(status)) throw Failure(Exit::system, "the command was interrupted");
    if (WEXITSTATUS(status) != 0) std::exit(WEXITSTATUS(status));
    return answer;
}

}  // namespace nearword
