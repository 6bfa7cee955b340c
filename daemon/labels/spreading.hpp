// Which of users' labels may reach other readers, at once or through the model.
//
// One that agrees with the model bends it little, and counts. One against the model stays its
// maker's own until several users agree, unless the server has nobody else.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/personal/agreement.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

std::vector<Agreement> agreements_among(const Store& store, const Config& config,
                                        SampleStore& samples, std::span<const Vote> votes);

// Where training must depart from the samples' deciding labels.
struct Spreading {
    std::set<SampleId> personal;          // left out: the label is one user's own
    std::map<SampleId, Label> overruled;  // by an agreement, against a user who has lost their say
};

Spreading spreading_of(const Store& store, const Config& config, const Dataset& dataset);

}  // namespace nearword
