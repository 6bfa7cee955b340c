// The checks between new labels and a live model that is doing its job.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classifier/model/model.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/training/intake.hpp"

namespace nearword {

// Says why, if the live model contradicts nearly all of both classes: labels the wrong way round.
std::optional<std::string> evidence_of_swap(SampleStore& store, const Model& live,
                                            std::span<const ProposedLabel> labels);

// The same without a model to ask, and so less sure: people reply to ham and not to spam.
std::optional<std::string> hint_of_swap(SampleStore& store, std::span<const ProposedLabel> labels);

// Says why, if the candidate is clearly worse than the live model on samples that the live model
// learned or on the newest ones. Each side is scored by a fit that had not seen the sample.
std::optional<std::string> objection_to(SampleStore& store, std::span<const Lesson> lessons,
                                        std::span<const double> candidate_out_of_fold,
                                        const Model& live,
                                        const std::vector<ScoredSample>& live_out_of_fold);

}  // namespace nearword
