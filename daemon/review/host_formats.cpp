#include "daemon/review/host_formats.hpp"

#include <boost/json/value.hpp>

namespace nearword {

boost::json::array hosts_as_json(std::span<const HostStatus> hosts) {
    boost::json::array all;
    for (const HostStatus& host : hosts) {
        all.emplace_back(boost::json::object{{"name", host.name},
                                             {"release", host.release},
                                             {"model", host.model},
                                             {"seconds_behind", host.seconds_behind},
                                             {"seconds_silent", host.seconds_silent},
                                             {"decisions_waiting", host.decisions_waiting},
                                             {"labels_waiting", host.labels_waiting},
                                             {"summary", host.summary()}});
    }
    return all;
}

}  // namespace nearword
