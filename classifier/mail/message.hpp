// What a message says, as valid UTF-8: all that the classifier sees and all that is stored.
//
// It is the same for the milter's copy and the delivered copy, whatever their line endings.
// Nothing in it is added on delivery, by a mail client or by a spam filter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

struct Header {
    std::string name;   // lower case
    std::string value;  // unfolded, decoded and trimmed
    bool operator==(const Header&) const = default;
};

struct Link {
    std::string target;
    std::string text;  // what the reader clicks; empty for an image or a bare address in text
    bool operator==(const Link&) const = default;
};

struct Attachment {
    std::string name;
    std::string type;  // "application/pdf"
    bool operator==(const Attachment&) const = default;
};

struct Message {
    std::vector<Header> headers;  // in their order, without Subject
    std::string subject;
    std::string text;              // what a reader sees, with LF line ends
    std::string hidden_text;       // what HTML keeps from the reader
    std::string alternative_text;  // alternatives that a mail client does not show
    std::vector<Link> links;
    std::vector<Attachment> attachments;
    std::vector<std::string> traits;  // how it is built, sorted: "part:text/html", "tag:font"

    // The first header of this lower-case name, or nothing.
    [[nodiscard]] std::string_view header(std::string_view name) const {
        for (const Header& candidate : headers) {
            if (candidate.name == name) return candidate.value;
        }
        return {};
    }

    bool operator==(const Message&) const = default;
};

}  // namespace nearword
