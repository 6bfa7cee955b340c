// What did people say of mail like this since the model was trained?
#include "classifier/model/corrections.hpp"
#include "daemon/judging/stages.hpp"
#include "daemon/store/snapshot.hpp"

namespace nearword {

void apply_corrections(Assessment& assessment) {
    const auto& corrections = assessment.snapshot.corrections();
    if (!corrections || !assessment.verdict) return;
    corrections->apply(assessment.delivery.message, *assessment.verdict,
                       assessment.options.judge.evidence > 0);
}

}  // namespace nearword
