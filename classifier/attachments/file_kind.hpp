// What a file is. Its first bytes decide; a name or type matters only for text, which has no mark.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nearword {

enum class FileKind {
    other,
    text,
    page,
    calendar,
    message,
    tnef,
    signed_data,
    gzip,
    zip,
    archive,
    pdf
};

inline constexpr std::size_t telling_bytes = 1536;  // at the start of a file

// `type` is a media type in lower case.
FileKind kind_of_file(std::string_view start, std::string_view name, std::string_view type);

// "pdf" of "Invoice.PDF"; empty if there is no dot.
std::string ending_of(std::string_view name);

}  // namespace nearword
