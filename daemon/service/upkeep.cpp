#include "daemon/service/upkeep.hpp"

#include <condition_variable>

#include "daemon/labels/protocol.hpp"
#include "daemon/log.hpp"
#include "daemon/service/service.hpp"
#include "daemon/training/refit.hpp"

namespace nearword {
namespace {

constexpr std::chrono::seconds upkeep_interval{1};
constexpr std::chrono::seconds interval_after_trouble{60};

bool do_upkeep(Service& service) try {
    const std::shared_ptr<const Config> config = service.config();
    const bool recovered = recover(service.store, config->training);
    return take_spooled_labels(service.store, *config) && recovered;
} catch (const std::exception& error) {
    service.log.add(log_error, error.what());
    return false;
}

}  // namespace

std::jthread start_upkeep(Service& service) {
    try {
        const std::shared_ptr<const Config> config = service.config();
        if (!config->labels.listen.empty()) LabelSpool(label_socket_of(*config)).create();
    } catch (const Failure& failure) {
        service.log.add(log_warning,
                        std::string("labels cannot wait while we are down: ") + failure.what());
    }
    return std::jthread([&service](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        while (!stop.stop_requested()) {
            const auto pause = do_upkeep(service) ? upkeep_interval : interval_after_trouble;
            std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
        }
    });
}

}  // namespace nearword
