// The daemon's life: open the sockets, serve, follow the model and the config, stop.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

struct ListeningSocket {
    std::string protocol;  // "milter", "spamd", "labels" or "web"
    FileDescriptor socket;
};

// Makes SIGHUP, SIGTERM and SIGINT wait for run_daemon. Call it first, before any thread starts.
void hold_signals();

// Those that systemd passed in, and those that the config names. Throws Failure if there is none.
std::vector<ListeningSocket> open_sockets(const Config& config);

// Returns after SIGTERM or SIGINT, once connections have drained and the logs are written. SIGHUP
// calls `read_config`; if that throws, the old settings stay.
void run_daemon(const Store& store, Config config, std::vector<ListeningSocket>&& sockets,
                const std::function<Config()>& read_config);

}  // namespace nearword
