// The limits under which data is deleted. Any host applies them to the whole of a shared store, so
// a new host's defaults must not undo what another host has set. Errors throw Failure.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// Notes in a shared store the limits that `config` sets, and fills in the others from there.
Config with_site_limits(const Store& store, Config config);

bool site_keeps_content(SampleStore& samples);

// For samples that are about to replace the store's. A site's limits outrank those of a backup,
// and SQLite has only its config's.
void carry_limits(const Store& store, SampleStore& replacement);

// Those that with_site_limits() would change, as lines of a config.
std::vector<std::string> limits_from_other_hosts(const Store& store, Config config);

}  // namespace nearword
