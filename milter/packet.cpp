#include "milter/packet.hpp"

#include <algorithm>

namespace nearword::milter {
namespace {

constexpr std::size_t length_bytes = 4;
constexpr std::size_t head_bytes = length_bytes + 1;

std::string_view take(std::string_view& bytes, std::size_t most) {
    const std::string_view taken = bytes.substr(0, most);
    bytes.remove_prefix(taken.size());
    return taken;
}

}  // namespace

std::variant<NeedBytes, Packet, ProtocolError> PacketReader::read(std::string_view& bytes,
                                                                  std::size_t max_kept) {
    forget_packet();
    head_ += take(bytes, head_bytes - head_.size());
    if (head_.size() < length_bytes) return NeedBytes{};
    std::string_view head = head_;
    const std::size_t length = take_number(head);
    const bool may_be_header =
        head.empty() || static_cast<Command>(head.front()) == Command::header;
    if (length == 0 || length - 1 > (may_be_header ? max_header_packet_data : max_packet_data)) {
        return ProtocolError{"a packet of " + std::to_string(length) + " bytes"};
    }
    if (head.empty()) return NeedBytes{};

    Packet packet{static_cast<Command>(head.front()), take(bytes, length - 1 - seen_), length - 1};
    if (packet.data.size() < packet.size) {
        max_kept = std::min(max_kept, max_packet_data);
        const bool without_gap = data_.size() == seen_;
        if (without_gap && seen_ < max_kept) data_ += packet.data.substr(0, max_kept - seen_);
        seen_ += packet.data.size();
        if (seen_ < packet.size) return NeedBytes{};
        packet.data = data_;
    }
    head_.clear();
    seen_ = 0;
    return packet;
}

void PacketReader::forget_packet() {
    if (head_.empty() && !data_.empty()) std::string().swap(data_);
}

std::uint32_t take_number(std::string_view& data) {
    std::uint32_t number = 0;
    for (const char byte : take(data, 4)) number = number << 8U | static_cast<unsigned char>(byte);
    return number;
}

std::string_view take_string(std::string_view& data) {
    const std::string_view text = take(data, data.find('\0'));
    take(data, 1);
    return text;
}

std::string encoded(std::uint32_t number) {
    return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
            static_cast<char>(number >> 8U), static_cast<char>(number)};
}

std::string encoded(std::string_view text) { return std::string(text) + '\0'; }

std::string packet_of(Reply reply, std::string_view data) {
    std::string packet = encoded(static_cast<std::uint32_t>(data.size() + 1));
    packet += static_cast<char>(reply);
    packet += data;
    return packet;
}

}  // namespace nearword::milter
