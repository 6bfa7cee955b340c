// Tells mail from other files, and mbox separators from text, by their first bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace nearword {

bool starts_with_header(std::string_view text);
bool is_binary(std::string_view start);

// It has a header block with at least one of the fields that mail has.
bool looks_like_mail(std::string_view start);

// For a line that starts with "From ". Its zone is ignored: a day more or less does not matter.
std::optional<std::int64_t> separator_time(std::string_view line);

// A "From " line with a sender, a time or nothing (Thunderbird), and then a header.
bool starts_with_separator(std::string_view text);

bool holds_several_messages(std::string_view bytes);

}  // namespace nearword
