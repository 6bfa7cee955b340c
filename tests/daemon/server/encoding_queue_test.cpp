#include "daemon/server/encoding_queue.hpp"

#include <future>

#include <catch2/catch.hpp>

namespace nearword {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

std::vector<float> one() { return {1}; }

TEST_CASE("the encoding queue returns a result or the cause of its failure") {
    EncodingQueue queue(2);
    const auto broken = []() -> std::vector<float> { throw Failure(Exit::io, "broken"); };
    CHECK_THROWS_WITH(queue.run(broken, 16, 1min), "broken");
    CHECK(queue.run(one, 16, 1min) == one());
    CHECK_THROWS_WITH(queue.run(one, 0, 1min), Contains("busy"));
}

TEST_CASE("a stuck encoder holds no scoring thread beyond its deadline, and never the last one") {
    EncodingQueue queue(3);
    std::promise<void> begun;
    std::promise<void> freed;
    auto first = std::async(std::launch::async, [&] {
        const auto stuck = [&] {
            begun.set_value();
            freed.get_future().wait();
            return one();
        };
        return queue.run(stuck, 16, 1min);
    });
    begun.get_future().wait();
    CHECK_THROWS_WITH(queue.run(one, 16, 1ms), Contains("deadline"));
    CHECK_THROWS_WITH(queue.run(one, 16, 1min), Contains("busy"));
    freed.set_value();
    CHECK(first.get() == one());
}

}  // namespace
}  // namespace nearword
