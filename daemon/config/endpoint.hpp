// Where a listener listens and who may reach it, as the config and the command line spell them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

struct Endpoint {
    std::string path;  // of a Unix socket; empty for TCP
    std::string host;  // without the brackets of an IPv6 address
    std::uint16_t port = 0;
};

// Reads Postfix's notation: "unix:PATH", "inet:HOST:PORT" or "inet:[IPV6]:PORT".
std::optional<Endpoint> parse_endpoint(std::string_view text);

// IPv4 is held in its IPv6-mapped form, so that either spelling of a client matches.
struct Network {
    std::array<std::uint8_t, 16> address{};
    unsigned prefix_bits = 128;
};

// Reads "192.0.2.1", "192.0.2.0/24" or "2001:db8::/32".
std::optional<Network> parse_network(std::string_view text);

// False if `address` is not an IP address.
bool in_networks(std::string_view address, const std::vector<std::string>& networks);

}  // namespace nearword
