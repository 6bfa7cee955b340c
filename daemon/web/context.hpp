// What the web page may see of the running daemon. The functions are called from any thread.
#pragma once

#include <functional>
#include <memory>

#include "daemon/store/store.hpp"

namespace nearword {

namespace dns {
class Resolver;
}
struct Config;
struct Counters;
class DecisionWriter;
class Snapshot;

struct WebContext {
    Store store;
    std::function<std::shared_ptr<const Config>()> config;
    std::function<std::shared_ptr<const Snapshot>()> snapshot;
    const Counters* counters = nullptr;
    const DecisionWriter* writer = nullptr;   // may be null: then nothing is said of the log
    const dns::Resolver* resolver = nullptr;  // likewise
};

}  // namespace nearword
