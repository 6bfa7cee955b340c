// Small builders for the messages that the tests read.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "classifier/mail/parse.hpp"

namespace nearword {

inline std::string repeated(std::string_view unit, std::size_t count) {
    std::string text;
    for (; count > 0; --count) text += unit;
    return text;
}

inline std::string part(const std::string& type, const std::string& body) {
    return "Content-Type: " + type + "\n\n" + body + "\n";
}

inline std::string multipart(const std::string& subtype, const std::vector<std::string>& parts) {
    std::string body;
    const std::string boundary = subtype + "-boundary";
    for (const std::string& child : parts)
        body.append("--").append(boundary).append("\n").append(child);
    return part("multipart/" + subtype + "; boundary=" + boundary, body + "--" + boundary + "--");
}

inline Message parse_html(const std::string& html) {
    return parse_message(part("text/html", html));
}

inline bool has_trait(const Message& message, std::string_view trait) {
    return std::ranges::find(message.traits, trait) != message.traits.end();
}

}  // namespace nearword
