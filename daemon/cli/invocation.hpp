// What --config and --state mean. Nothing is read or created until a command asks for it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "classifier/files/files.hpp"

namespace nearword {

struct Config;
struct Mistake;
class Store;

class Invocation {
public:
    std::string config_argument;
    std::string state_argument;

    // Reads the config afresh. With --state alone, a state other than the config's has the
    // defaults.
    [[nodiscard]] Config read_config() const;
    const Config& config();

    // Has config() give the settings that could be read, and returns the mistakes.
    std::vector<Mistake> salvage_config();

    // The same, with a warning for each mistake, for what must go on while the daemon runs on its
    // old settings. Throws Failure if one of the `needed` settings is in doubt.
    std::vector<Mistake> tolerate_config_mistakes(const std::vector<std::string>& needed);

    // Creates the directory if need be. Root becomes the directory's owner here, and what a
    // killed command left is finished. The cache of a shared store is refreshed if the database
    // answers; `as_it_is` does that only for an empty one, and `left_to_daemon` also if no daemon
    // runs.
    enum class Cache { refreshed, left_to_daemon, as_it_is };
    const Store& store(Cache cache = Cache::refreshed);

private:
    std::shared_ptr<const Config> config_;
    std::shared_ptr<const Store> store_;
};

}  // namespace nearword
