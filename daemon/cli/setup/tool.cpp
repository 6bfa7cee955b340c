#include "daemon/cli/setup/tool.hpp"

#include <array>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

// Some are in no ordinary user's PATH.
std::string path_of(const std::string& tool) {
    for (const std::string folder :
         {"/usr/sbin/", "/usr/bin/", "/usr/local/sbin/", "/usr/local/bin/"}) {
        if (access((folder + tool).c_str(), X_OK) == 0) return folder + tool;
    }
    return {};
}

pid_t start(std::vector<std::string> words, const FileDescriptor& output) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (error != 0) throw system_failure(Exit::system, words.front());
    return child;
}

}  // namespace

bool has_tool(const std::string& name) { return !path_of(name).empty(); }

ToolOutcome run_tool(const std::string& name, std::vector<std::string> arguments) {
    if (!has_tool(name)) throw Failure(Exit::unavailable, name + " is not installed");
    arguments.insert(arguments.begin(), path_of(name));
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure(Exit::system, "pipe");
    const FileDescriptor output(ends[0]);
    const pid_t child = start(std::move(arguments), FileDescriptor(ends[1]));
    std::string text = read_all(output.get(), name);
    int status = 0;
    if (waitpid(child, &status, 0) < 0) throw system_failure(Exit::system, name);
    return {status == 0, std::move(text)};
}

}  // namespace nearword
