#include "classifier/attachments/sandbox.hpp"

#include <catch2/catch.hpp>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/scratch.hpp"

namespace nearword {
namespace {

SandboxLimits limits_within(std::chrono::milliseconds time) {
    return {std::chrono::steady_clock::now() + time};
}

SandboxResult run_script(const std::string& script,
                         const SandboxLimits& limits = limits_within(std::chrono::seconds(20))) {
    return run_in_sandbox({"/usr/bin/bash", "-c", script.c_str()}, "input\n", limits);
}

}  // namespace

TEST_CASE("sandbox: a program reads its input and writes its output") {
    const SandboxResult result =
        run_in_sandbox({"/usr/bin/cat"}, "input", limits_within(std::chrono::seconds(20)));
    CHECK(result.output == "input");
    CHECK(result.problem.empty());
    CHECK(run_script("exit 1").refused_input);
    CHECK_THAT(
        run_in_sandbox({"/usr/bin/no-such-reader"}, "", limits_within(std::chrono::seconds(20)))
            .problem,
        Catch::Contains("no-such-reader: No such file"));
}

TEST_CASE("sandbox: a program reaches no file, no socket and no other process") {
    const Scratch scratch;
    const std::string secret = scratch.write("state", "secret\n");
    const FileDescriptor listener(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const any_address = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(bind(listener.get(), any_address, size) == 0);
    REQUIRE(listen(listener.get(), 1) == 0);
    REQUIRE(getsockname(listener.get(), any_address, &size) == 0);

    const auto succeeds = [](const std::string& command) {
        return run_script(command + " && echo done").output == "done\n";
    };
    CHECK(succeeds("read -r line"));
    CHECK_FALSE(succeeds("exec < " + secret));
    CHECK_FALSE(succeeds("exec > " + secret));
    CHECK_FALSE(succeeds("exec < /dev/tcp/127.0.0.1/" + std::to_string(ntohs(address.sin_port))));
    CHECK_FALSE(succeeds("kill -0 " + std::to_string(getpid())));
    CHECK_FALSE(succeeds("/usr/bin/true"));
    CHECK(read_file(secret) == "secret\n");
}

TEST_CASE("sandbox: time, output and memory are bounded") {
    CHECK(
        run_script("while :; do :; done", limits_within(std::chrono::milliseconds(300))).problem ==
        "it took too long");
    SandboxLimits small = limits_within(std::chrono::seconds(20));
    small.max_output_bytes = 1000;
    small.max_memory_bytes = 30 << 20;
    CHECK(run_script("while :; do echo line; done", small).output.size() == 1000);
    const SandboxResult greedy =
        run_script("a=a; for i in {1..26}; do a=$a$a; done; echo done", small);
    CHECK(greedy.output.empty());
    CHECK_FALSE(greedy.problem.empty());
}

}  // namespace nearword
