// The one thread that runs the encoder for the daemon, so that its cost is bounded by one core.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace nearword {

// The slow part of a second look.
using Encoding = std::function<std::vector<float>()>;

class EncodingQueue {
public:
    // Waits for the result. Throws, naming the cause, if `room` others are under way, if the
    // deadline passes or if the work throws. Late work that has not begun is dropped.
    std::vector<float> run(Encoding work, std::size_t room,
                           std::chrono::steady_clock::time_point deadline);

private:
    struct Task {
        Encoding work;
        std::vector<float> result;
        std::exception_ptr failure;
        bool done = false;
    };

    void serve(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::weak_ptr<Task>> tasks_;  // the front one stays while it runs
    std::jthread thread_;                    // starts with the first task
};

}  // namespace nearword
