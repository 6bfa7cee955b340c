// What other parts may ask of the labelled samples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

struct SampleCounts {
    std::size_t ham = 0;
    std::size_t spam = 0;
    std::size_t known_words = 0;
    std::optional<std::int64_t> last_label;       // seconds since 1970
    std::optional<std::int64_t> last_user_label;  // the same, through the label socket or TELL
};

SampleCounts count_samples(const StateDirectory& state);

// Oldest first.
void for_each_sample(const StateDirectory& state,
                     const std::function<void(const Message&, Label)>& visit);

}  // namespace nearword
