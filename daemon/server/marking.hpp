// How a ruling shows in a message: our two headers and the subject tag.
#pragma once

#include <string>
#include <string_view>

#include "daemon/config/policy.hpp"

namespace nearword {

struct Marks {
    bool flagged = false;
    std::string status;       // the value of X-Spam-Status
    std::string subject_tag;  // empty: the subject stays as it is
};

// An empty `id` or `model` is left out.
Marks marks_for(const Config& config, const Ruling& ruling, std::string_view id,
                std::string_view model);
Marks marks_for_unjudged(std::string_view id);

// Whether the undecoded `subject` already begins with `tag`.
bool has_tag(std::string_view subject, std::string_view tag);

// The raw message with these marks, in its own line endings, and without the copies of our headers
// that it came with. Every other byte stays as it was.
std::string marked(std::string_view raw, const Marks& marks);

// The header lines of a raw message, with the blank line that ends them.
std::string_view header_block_of(std::string_view raw);

}  // namespace nearword
