#include "daemon/service/log_queue.hpp"

namespace nearword {

LogQueue::LogQueue(Counters::Count& dropped) : dropped_(dropped), thread_([this] { run(); }) {}

LogQueue::~LogQueue() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    stop_requested_.notify_one();
    thread_.join();
}

void LogQueue::add(Write write, std::string line) {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() < max_waiting_lines) {
        waiting_.emplace_back(write, std::move(line));
    } else {
        ++dropped_;
    }
}

// It polls, because waking a thread for each line would cost more than writing it.
void LogQueue::run() {
    for (bool last = false; !last;) {
        std::unique_lock lock(mutex_);
        last = stop_requested_.wait_for(lock, std::chrono::milliseconds(50),
                                        [this] { return stopping_; });
        const auto lines = std::exchange(waiting_, {});
        lock.unlock();
        for (const auto& [write, line] : lines) write(line);
    }
}

}  // namespace nearword
