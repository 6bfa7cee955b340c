#include "classifier/attachments/sandbox.hpp"

#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/attachments/confinement.hpp"

namespace nearword {
namespace {

using Clock = std::chrono::steady_clock;

constexpr rlim_t max_cpu_seconds = 10;  // in case we are stopped, and cannot keep the deadline
constexpr int lower_priority = 10;

// One of the max_sandboxes, if one is free in time.
class Turn {
public:
    explicit Turn(Clock::time_point deadline) {
        std::unique_lock lock(mutex);
        is_ours_ = freed.wait_until(lock, deadline, [] { return running < max_sandboxes; });
        if (is_ours_) ++running;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        const std::lock_guard lock(mutex);
        if (is_ours_) --running;
        freed.notify_one();
    }
    explicit operator bool() const { return is_ours_; }

private:
    static inline std::mutex mutex;
    static inline std::condition_variable freed;
    static inline int running = 0;
    bool is_ours_;
};

class Child {
public:
    // Its standard error is the sealed input, so what it writes there goes nowhere.
    Child(char* const* arguments, int input, int output, std::size_t max_memory_bytes) {
        static const Confinement confinement;
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);  // our handlers must not run in the child
        volatile int error = 0;
        // fork() would copy the page tables of the model and of all mail in memory.
        pid_ = vfork();
        if (pid_ == 0) {
            become(arguments, input, output, max_memory_bytes, confinement);
            error = errno;
            _exit(1);
        }
        if (pid_ < 0) error = errno;
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        if (error == 0) return;
        stop();
        throw std::system_error(error, std::generic_category(), arguments[0]);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { stop(); }

    // Returns its status. One that has begun to exit keeps its own.
    int stop() {
        int status = 0;
        if (pid_ <= 0) return status;
        kill(pid_, SIGKILL);
        while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
        }
        pid_ = 0;
        return status;
    }

private:
    static void become(char* const* arguments, int input, int output, std::size_t max_memory_bytes,
                       const Confinement& confinement) {
        const auto limit = [](int resource, rlim_t most) {
            const rlimit both{most, most};
            return setrlimit(resource, &both) == 0;
        };
        std::array<char*, 2> environment{const_cast<char*>("LC_ALL=C.UTF-8"), nullptr};
        setpriority(PRIO_PROCESS, 0, lower_priority);
        // `output` itself stays open too, so that the pipe ends only when the program does.
        if (dup2(input, 0) == 0 && dup2(output, 1) == 1 && dup2(input, 2) == 2 &&
            close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) == 0 && fcntl(output, F_SETFD, 0) == 0 &&
            prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && limit(RLIMIT_CORE, 0) &&
            limit(RLIMIT_FSIZE, 0) && limit(RLIMIT_CPU, max_cpu_seconds) &&
            limit(RLIMIT_AS, max_memory_bytes) && confinement.apply()) {
            execve(arguments[0], arguments, environment.data());
        }
    }

    pid_t pid_;
};

FileDescriptor sealed_file_of(std::string_view bytes) {
    FileDescriptor file(
        checked_call(memfd_create("attachment", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create"));
    for (std::size_t done = 0; done < bytes.size();) {
        done += checked_call(
            pwrite(file.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(done)),
            "pwrite");
    }
    checked_call(fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK),
                 "fcntl");
    return file;
}

// Returns false if the deadline came before the end.
bool collect_output(int pipe, const SandboxLimits& limits, std::string& output) {
    std::array<char, 16 << 10> buffer;
    while (output.size() < limits.max_output_bytes) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(limits.deadline - Clock::now());
        if (left.count() <= 0) return false;
        pollfd watched{pipe, POLLIN, 0};
        if (poll(&watched, 1, static_cast<int>(left.count())) <= 0) continue;
        const ssize_t count = read(
            pipe, buffer.data(), std::min(buffer.size(), limits.max_output_bytes - output.size()));
        if (count <= 0) break;
        output.append(buffer.data(), count);
    }
    return true;
}

SandboxResult run_child(char* const* arguments, std::string_view input,
                        const SandboxLimits& limits) {
    std::array<int, 2> ends{};
    checked_call(pipe2(ends.data(), O_CLOEXEC), "pipe");
    const FileDescriptor ours(ends[0]);
    Child child(arguments, sealed_file_of(input).get(), FileDescriptor(ends[1]).get(),
                limits.max_memory_bytes);
    SandboxResult result;
    const bool in_time = collect_output(ours.get(), limits, result.output);
    const int status = child.stop();
    if (!in_time) {
        result.problem = "it took too long";
    } else if (status != 0 && result.output.size() < limits.max_output_bytes) {
        result.refused_input = WIFEXITED(status);
        result.problem = result.refused_input ? "it is damaged or locked"
                                              : "its reader crashed or ran out of memory";
    }
    return result;
}

}  // namespace

SandboxResult run_in_sandbox(std::initializer_list<const char*> command, std::string_view input,
                             const SandboxLimits& limits) {
    const Turn turn(limits.deadline);
    if (!turn || Clock::now() >= limits.deadline) return {.problem = "no time was left for it"};
    std::vector<char*> arguments;
    for (const char* word : command) arguments.push_back(const_cast<char*>(word));
    arguments.push_back(nullptr);
    try {
        return run_child(arguments.data(), input, limits);
    } catch (const std::system_error& error) {
        return {.problem = error.what()};
    }
}

}  // namespace nearword
