// Mail addresses and web addresses, read as leniently as clients read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

struct Address {
    std::string name;     // the display name, without quotes
    std::string address;  // lower case; empty if there is none

    [[nodiscard]] std::string_view domain() const;
    bool operator==(const Address&) const = default;
};

// The first mailbox in the value of a header such as From or Reply-To.
Address parse_address(std::string_view value);

// Every address in the value of a header such as To.
std::vector<std::string> addresses_in(std::string_view value);

// In lower case and without a +detail: "ann@example.org" of "Ann+shop@example.org". A login without
// a domain is treated alike.
std::string plain_address(std::string_view address);

// The lower-case host that a link leads to, without user, port or final dot. Empty for a link that
// has none, such as "mailto:..." or "#top". A link may start with "www.".
std::string host_of(std::string_view url);

}  // namespace nearword
