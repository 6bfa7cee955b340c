// The file in conf.d that `tune --write` owns.
#pragma once

#include <functional>

#include "daemon/config/config.hpp"

namespace nearword {

// Saves the spam threshold that `propose` returns, and moves the other thresholds as far as it
// takes to keep their order. If the config would then be invalid, or would not use the threshold,
// the file is put back as it was and a Failure says why.
//
// `propose` runs in a process of its own: root gives up its rights for good to read the state,
// and needs them to write here.
Path write_tuned_file(const Config& config, double max_ham_lost,
                      const std::function<double()>& propose);

}  // namespace nearword
