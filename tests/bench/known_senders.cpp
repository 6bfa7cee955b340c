// What knowing senders adds to a verdict: `bench_known_senders STATE SENDERS FILE...`, one message
// a file. It overwrites the senders of the trained STATE with invented ones, so give it a copy.
#include <algorithm>
#include <ctime>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "daemon/judging/pipeline.hpp"
#include "daemon/senders/known_senders_builder.hpp"
#include "daemon/store/snapshot.hpp"

namespace {

using namespace nearword;

// Each is an organisation with a site, an address, a name and wording of its own.
std::string invented_senders(std::size_t count) {
    std::mt19937_64 random;
    KnownSendersBuilder builder;
    for (std::size_t number = 0; number < count; ++number) {
        const std::string site = fmt::format("shop{:x}.example", random() >> 24U);
        builder.add({.author = {site, "news@" + site, site, site},
                     .link_sites = {site},
                     .fingerprints = {{random()}, {random()}, {random()}, {random()}},
                     .is_from_organisation = true},
                    {.is_signed = true});
    }
    return builder.seal();
}

double microseconds_a_verdict(const Snapshot& snapshot, const std::vector<std::string>& messages) {
    const Config config;
    const std::clock_t start = std::clock();
    for (const std::string& raw : messages) {
        Delivery delivery{.raw = raw};
        decide(config, snapshot, delivery);
    }
    return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
           static_cast<double>(messages.size());
}

void compare_senders(const Store& store, std::size_t count,
                     const std::vector<std::string>& messages) {
    store.set_senders(SenderFile::trained, "");
    const auto without = Snapshot::load(store);
    const std::string file = invented_senders(count);
    store.set_senders(SenderFile::trained, file);
    const auto with = Snapshot::load(store);
    double best_without = 1e9;
    double best_with = 1e9;
    for (int round = 0; round < 15; ++round) {
        best_without = std::min(best_without, microseconds_a_verdict(*without, messages));
        best_with = std::min(best_with, microseconds_a_verdict(*with, messages));
    }
    fmt::print("{:.1f} us with no senders, {:.1f} us with {} ({:+.1f}%), whose file has {} MiB\n",
               best_without, best_with, count, 100 * (best_with / best_without - 1),
               file.size() >> 20U);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 4) throw Failure(Exit::usage, "usage: bench_known_senders STATE SENDERS FILE...");
    std::vector<std::string> messages;
    for (int index = 3; index < argc; ++index) messages.push_back(read_file(argv[index]));
    compare_senders(Store(argv[1]), std::stoul(argv[2]), messages);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
