// Text in a declared charset to UTF-8, through ICU.
//
// A label means what it means in a browser. Text with no label, an unknown one or "us-ascii" is
// UTF-8, or windows-1252 where it is not valid UTF-8. A bad byte becomes U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace nearword {

bool is_valid_utf8(std::string_view text);
bool is_utf16(std::string_view label);

// Returns a view of `bytes` if they need no change, and otherwise of `storage`.
std::string_view to_utf8(std::string_view bytes, std::string_view label, std::string& storage);

inline std::string to_utf8(std::string_view bytes, std::string_view label) {
    std::string storage;
    return std::string(to_utf8(bytes, label, storage));
}

}  // namespace nearword
