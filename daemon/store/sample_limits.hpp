// Keeps the sample store within its age and size.
//
// Age counts from when a sample was stored or last corrected, so an old archive can be learned.
// For size, the fuller class gives way, the oldest mail first and corrections last. Neither limit
// takes a class below what a model needs to have learned enough.
#pragma once

#include <cstddef>
#include <cstdint>

#include "daemon/config/training_settings.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {

// Returns how many samples it evicted. It also deletes content that has no label, so the caller
// holds the TrainingLock: no other run is then between storing content and labelling it.
std::size_t enforce_sample_limits(SampleStore& store, const TrainingSettings& settings,
                                  std::int64_t now);

// Lets evicted mail be learned again.
void clear_evictions(SampleStore& store);

}  // namespace nearword
