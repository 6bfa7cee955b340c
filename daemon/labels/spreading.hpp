// Which of users' labels may reach other readers, at once or through the model.
//
// One that agrees with the model bends it little, and counts. One against the model stays its
// maker's own until several users agree, unless the server has nobody else.
#pragma once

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

// The samples that training must leave out, because their deciding label is one user's own.
std::set<SampleId> personal_samples(const Store& store, const Config& config,
                                    const Dataset& dataset);

}  // namespace nearword
