// The hosts of a shared store, for `status` and the web page.
#pragma once

#include <span>

#include <boost/json/array.hpp>

#include "daemon/store/hosts.hpp"

namespace nearword {

boost::json::array hosts_as_json(std::span<const HostStatus> hosts);

}  // namespace nearword
