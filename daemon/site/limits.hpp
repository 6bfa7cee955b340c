// The limits under which data is deleted. Any host applies them to the whole of a shared store, so
// a new host's defaults must not undo what another host has set.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// Notes in a shared store the limits that `config` sets, and fills in the others from there.
// Throws Failure.
Config with_site_limits(const Store& store, Config config);

}  // namespace nearword
