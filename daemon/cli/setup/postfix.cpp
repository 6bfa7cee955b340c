#include "daemon/cli/setup/postfix.hpp"

#include <array>
#include <tuple>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/support/ascii.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/support/files.hpp"

namespace nearword {
namespace {

// They are in no ordinary user's PATH.
std::string path_of(const std::string& tool) {
    for (const std::string folder : {"/usr/sbin/", "/usr/local/sbin/"}) {
        if (access((folder + tool).c_str(), X_OK) == 0) return folder + tool;
    }
    return {};
}

// Its standard output goes to `output`, and its complaints to our own standard error.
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

// `postfix -c` takes no relative path, and so would seem not to be running.
Postfix::Postfix(const std::string& config_directory)
    : directory_(config_directory.empty() ? Path() : std::filesystem::absolute(config_directory)) {}

bool Postfix::is_installed() { return !path_of("postconf").empty(); }

Postfix::Outcome Postfix::run(const std::string& tool, std::vector<std::string> arguments) const {
    const std::string program = path_of(tool);
    if (program.empty()) throw Failure(Exit::unavailable, "Postfix is not installed: no " + tool);
    if (!directory_.empty()) arguments.insert(arguments.begin(), {"-c", directory_});
    arguments.insert(arguments.begin(), program);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure(Exit::system, "pipe");
    const FileDescriptor output(ends[0]);
    const pid_t child = start(std::move(arguments), FileDescriptor(ends[1]));
    std::string text = read_all(output.get(), tool);
    int status = 0;
    if (waitpid(child, &status, 0) < 0) throw system_failure(Exit::system, tool);
    return {status == 0, std::move(text)};
}

std::string Postfix::postconf(std::vector<std::string> arguments) const {
    const Outcome outcome = run("postconf", std::move(arguments));
    if (!outcome.succeeded) throw Failure(Exit::config, "postconf failed, so nothing was changed");
    return std::string(trimmed(outcome.output));
}

std::string Postfix::written(const std::string& name) const { return postconf({"-h", name}); }

std::string Postfix::value(const std::string& name) const { return postconf({"-xh", name}); }

void Postfix::set(const std::string& name, const std::string& value) const {
    const std::string folder = directory_.empty() ? this->value("config_directory") : directory_;
    if (access(folder.c_str(), W_OK) != 0) {
        throw system_failure(Exit::no_permission, fmt::format("changing {} needs root", folder));
    }
    std::ignore = value.empty() ? postconf({"-X", name}) : postconf({"-e", name + " = " + value});
}

std::vector<std::string> Postfix::services_overriding(const std::string& name) const {
    std::vector<std::string> services;
    const std::string overrides = postconf({"-P"});  // "smtp/inet/name = value"
    for (std::string_view lines = overrides; !lines.empty();) {
        std::string_view line = take_line(lines);
        const std::string_view key = trimmed(take_until(line, '='));
        if (key.ends_with("/" + name)) services.emplace_back(key.substr(0, key.rfind('/')));
    }
    return services;
}

bool Postfix::is_chrooted() const {
    const std::string services = postconf({"-M"});
    for (std::string_view lines = services; !lines.empty();) {
        std::string_view line = take_line(lines);
        std::array<std::string_view, 8> columns;
        for (std::string_view& column : columns) column = take_until(line = trimmed(line), ' ');
        if (columns[7] == "smtpd" && columns[4] == "y") return true;
    }
    return false;
}

bool Postfix::reload() const {
    if (geteuid() != 0 || !run("postfix", {"status"}).succeeded) return false;
    if (!run("postfix", {"reload"}).succeeded) {
        throw Failure(Exit::unavailable, "main.cf is changed, but `postfix reload` failed");
    }
    return true;
}

std::string Postfix::setup_command() const {
    return "nearword setup postfix" + (directory_.empty() ? "" : " --postfix-config " + directory_);
}

}  // namespace nearword
