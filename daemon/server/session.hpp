// How a protocol that does no I/O is served: it turns bytes into steps, and the network thread
// carries them out. A session's methods run on that thread, so they must never wait.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace nearword {

struct Peer {
    std::string address;          // of a TCP client
    std::optional<unsigned> uid;  // of a Unix-socket client, from the kernel
};

// Work for a scoring thread, under a deadline. Exactly one of answer() and give_up() is called.
class Scan {
public:
    virtual ~Scan() = default;

    // Whether it is sure to take a few milliseconds at most, so that the network thread may run it.
    [[nodiscard]] virtual bool is_quick() const = 0;

    virtual void run() = 0;            // may throw
    virtual std::string answer() = 0;  // on the same thread, if run() returned in time
    // On any thread, after run() has thrown or is late. It may still be running.
    virtual std::string give_up(std::string_view cause) = 0;
};

// Carried out in this order. An empty step asks for more bytes.
struct Step {
    std::string reply;
    std::shared_ptr<Scan> scan;
    // Work that may wait for the disk. Chores share one thread that never scores. It returns
    // bytes to send; if it throws, the cause is logged and the connection closed.
    std::function<std::string()> chore;
    bool close = false;
    std::string complaint;  // logged as a warning: why we close
};

class Session {
public:
    virtual ~Session() = default;

    // Removes what it reads from the front of `bytes`, which is never empty and may end anywhere.
    // What it leaves is offered again after the step. `room` is how many more bytes all sessions
    // together may keep.
    virtual Step consume(std::string_view& bytes, std::size_t room) = 0;

    // The peer will send no more. The connection closes after this step.
    virtual Step finish() { return {}; }

    // The bytes kept of an unfinished request.
    [[nodiscard]] virtual std::size_t buffered() const = 0;
};

using OpenSession = std::function<std::unique_ptr<Session>(const Peer&)>;

}  // namespace nearword
