// The bytes and the text of one part, without its transfer encoding, within a limit.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/mail/mime.hpp"

namespace nearword {

// A part as UTF-8. Of one that has over `max_bytes` as it stands, both ends are read.
class PartText {
public:
    PartText(const Part& part, std::size_t max_bytes) : PartText(part, max_bytes, part.kind) {}
    PartText(const Part& part, std::size_t max_bytes, PartKind kind);
    PartText(const PartText&) = delete;
    PartText& operator=(const PartText&) = delete;

    [[nodiscard]] std::string_view view() const { return text_; }
    [[nodiscard]] std::string str() const { return std::string(text_); }

    // By its header or, for HTML, by a meta tag.
    [[nodiscard]] const std::string& charset() const { return charset_; }

private:
    std::array<std::string, 3> storage_;
    std::string charset_;
    std::string_view text_;
};

// About the first, or the last, `max_bytes` of a part.
std::string decoded_start(const Part& part, std::size_t max_bytes);
std::string decoded_end(const Part& part, std::size_t max_bytes);

// How much each may have of `budget`, so that small ones are whole and large ones share the rest.
std::size_t fair_share(std::vector<std::size_t> sizes, std::size_t budget);

}  // namespace nearword
