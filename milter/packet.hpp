// Framing: a big-endian u32 length, a code byte, then data in which strings end in NUL.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "milter/protocol.hpp"

namespace nearword::milter {

// The most that Sendmail can negotiate, and the most that is kept of any packet.
inline constexpr std::size_t max_packet_data = std::size_t{1} << 20U;
// A header is one packet, as long as Postfix's header_size_limit lets a sender make it.
inline constexpr std::size_t max_header_packet_data = std::size_t{64} << 20U;

struct NeedBytes {};

struct ProtocolError {
    std::string cause;
};

struct Packet {
    Command command;
    std::string_view data;  // valid until the reader is next used
    std::size_t size;       // of the data as sent: more than data.size() if it was cut
};

class PacketReader {
public:
    // Removes up to one packet from the front of `bytes`. One that arrives whole is not copied.
    // Of one that arrives in pieces, at most `max_kept` bytes of data are kept.
    std::variant<NeedBytes, Packet, ProtocolError> read(std::string_view& bytes,
                                                        std::size_t max_kept);

    [[nodiscard]] std::size_t buffered() const { return head_.empty() ? 0 : data_.size(); }

    // Frees the last packet's data.
    void forget_packet();

private:
    std::string head_;  // length and code
    std::string data_;
    std::size_t seen_ = 0;  // bytes of data, kept or not
};

// These remove what they return. Of data that ends early, they read what there is.
std::uint32_t take_number(std::string_view& data);
std::string_view take_string(std::string_view& data);

std::string encoded(std::uint32_t number);
std::string encoded(std::string_view text);
std::string packet_of(Reply reply, std::string_view data = {});

}  // namespace nearword::milter
