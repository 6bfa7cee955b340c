// A web address in a text, a page or a file.
#pragma once

#include <string>

namespace nearword {

struct Link {
    std::string target;
    std::string text;  // what the reader clicks; empty for an image or a bare address in text
    bool operator==(const Link&) const = default;
};

}  // namespace nearword
