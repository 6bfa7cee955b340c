#include "daemon/config/endpoint.hpp"

#include <algorithm>
#include <charconv>

#include <arpa/inet.h>

#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

std::optional<unsigned> number_up_to(unsigned highest, std::string_view text) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number > highest) return std::nullopt;
    return number;
}

bool contains(const Network& network, const Network& host) {
    for (unsigned bit = 0; bit < network.prefix_bits; bit += 8) {
        const unsigned mask = 0xFF00U >> std::min(8U, network.prefix_bits - bit);
        if (((network.address[bit / 8] ^ host.address[bit / 8]) & mask) != 0) return false;
    }
    return true;
}

}  // namespace

std::optional<Endpoint> parse_endpoint(std::string_view text) {
    const std::string_view kind = take_until(text, ':');
    if (equal_ignoring_case(kind, "unix") && !text.empty()) {
        return Endpoint{.path = std::string(text)};
    }
    const std::size_t colon = text.rfind(':');
    if (!equal_ignoring_case(kind, "inet") || colon == std::string_view::npos) return std::nullopt;
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const auto port = number_up_to(65535, text.substr(colon + 1));
    if (host.empty() || !port || *port == 0) return std::nullopt;
    return Endpoint{.host = std::string(host), .port = static_cast<std::uint16_t>(*port)};
}

std::optional<Network> parse_network(std::string_view text) {
    const bool has_prefix = text.find('/') != std::string_view::npos;
    std::string address(take_until(text, '/'));
    const bool is_ipv4 = address.find(':') == std::string::npos;
    if (is_ipv4) address.insert(0, "::ffff:");
    Network network;
    if (inet_pton(AF_INET6, address.c_str(), network.address.data()) != 1) return std::nullopt;
    if (has_prefix) {
        const auto bits = number_up_to(is_ipv4 ? 32 : 128, text);
        if (!bits) return std::nullopt;
        network.prefix_bits = *bits + (is_ipv4 ? 96 : 0);
    }
    return network;
}

bool in_networks(std::string_view address, const std::vector<std::string>& networks) {
    if (networks.empty()) return false;
    const auto host = parse_network(address);
    if (!host) return false;
    return std::ranges::any_of(networks, [&client = *host](const std::string& text) {
        const auto network = parse_network(text);
        return network && contains(*network, client);
    });
}

}  // namespace nearword
