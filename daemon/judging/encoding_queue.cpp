#include "daemon/judging/encoding_queue.hpp"

#include "classifier/support/failure.hpp"

namespace nearword {

std::vector<float> EncodingQueue::run(Encoding work, std::size_t room,
                                      std::chrono::steady_clock::time_point deadline) {
    const auto task = std::make_shared<Task>(Task{std::move(work)});
    std::unique_lock lock(mutex_);
    if (tasks_.size() >= room) throw Failure(Exit::try_later, "the encoder is busy");
    if (!thread_.joinable())
        thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    tasks_.push_back(task);
    changed_.notify_all();
    if (!changed_.wait_until(lock, deadline, [&] { return task->done; }))
        throw Failure(Exit::try_later, "no answer within second_look.deadline_ms");
    if (task->failure) std::rethrow_exception(task->failure);
    return task->result;
}

void EncodingQueue::serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
        if (const auto task = tasks_.front().lock()) {
            lock.unlock();
            try {
                task->result = task->work();
            } catch (const std::exception&) {
                task->failure = std::current_exception();
            }
            lock.lock();
            task->done = true;
        }
        tasks_.pop_front();
        changed_.notify_all();
    }
}

}  // namespace nearword
