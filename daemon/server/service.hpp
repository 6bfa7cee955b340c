// What every connection shares: the settings and filter in force, the logs and the counters.
#pragma once

#include <memory>
#include <mutex>

#include "daemon/config/config.hpp"
#include "daemon/filter.hpp"
#include "daemon/server/counters.hpp"
#include "daemon/server/encoding_queue.hpp"
#include "daemon/server/log_queue.hpp"
#include "daemon/store/decision_writer.hpp"

namespace nearword {

class Service {
public:
    Service(const StateDirectory& directory, Config config, std::size_t scoring_threads);

    // Snapshots, for any thread. A message keeps the pair that it began its scan with.
    [[nodiscard]] std::shared_ptr<const Config> config() const;
    [[nodiscard]] std::shared_ptr<const Filter> filter() const;

    // These are for one thread. What cannot be loaded is logged, and the old stays in use.
    void set_config(Config config);
    void load_filter();

    const StateDirectory& state;
    Counters counters;
    LogQueue log{counters.log_lines_dropped};
    DecisionWriter decisions;
    EncodingQueue encodings;

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Config> config_;
    std::shared_ptr<const Filter> filter_;
};

}  // namespace nearword
