// The one thread that runs the encoder for the daemon, so that its cost is bounded by one core.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "daemon/filter.hpp"

namespace nearword {

class EncodingQueue {
public:
    // One of the `scoring_threads` is never left waiting here, if there are two or more.
    explicit EncodingQueue(std::size_t scoring_threads)
        : max_waiting_(scoring_threads > 1 ? scoring_threads - 1 : 1) {}

    // Waits for the result. Throws, naming the cause, if `room` others are under way, if the
    // deadline passes or if the work throws. Late work that has not begun is dropped.
    std::vector<float> run(Encoding work, std::size_t room, std::chrono::milliseconds deadline);

private:
    struct Task {
        Encoding work;
        std::vector<float> result;
        std::exception_ptr failure;
        bool done = false;
    };

    void serve(const std::stop_token& stop);

    const std::size_t max_waiting_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::weak_ptr<Task>> tasks_;  // the front one stays while it runs
    std::jthread thread_;                    // starts with the first task
};

}  // namespace nearword
