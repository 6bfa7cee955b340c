// What the mail server knows of a message besides its bytes. Any part may be unknown, and so empty.
#pragma once

#include <string>
#include <vector>

namespace nearword {

struct Envelope {
    std::string client;  // its IP address
    std::string helo;
    std::string sender;  // without angle brackets, as are the recipients
    std::vector<std::string> recipients;
    std::string login;  // of a client that logged in with SASL

    bool operator==(const Envelope&) const = default;
};

}  // namespace nearword
