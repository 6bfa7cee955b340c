// Threads that start only when there is work for them. For server.cpp alone, like connection.hpp.
#pragma once

#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace nearword {

class WorkerPool {
public:
    explicit WorkerPool(std::size_t max_threads) : max_threads_(max_threads) { add_thread(); }
    ~WorkerPool() { idle_.reset(); }  // the threads finish what was posted

    // For one thread only. `work` must not throw.
    template <class Work>
    void post(Work work) {
        if (++unfinished_ > threads_.size() && threads_.size() < max_threads_) add_thread();
        boost::asio::post(queue_, [this, work = std::move(work)] {
            work();
            --unfinished_;
        });
    }

private:
    void add_thread() {
        try {
            threads_.emplace_back([this] { queue_.run(); });
        } catch (const std::system_error&) {
            if (threads_.empty()) throw;
            max_threads_ = threads_.size();  // the system allows no more
        }
    }

    std::size_t max_threads_;
    std::atomic<std::size_t> unfinished_ = 0;
    boost::asio::io_context queue_;
    boost::asio::executor_work_guard<boost::asio::io_context::executor_type> idle_{
        queue_.get_executor()};
    std::vector<std::jthread> threads_;
};

}  // namespace nearword
