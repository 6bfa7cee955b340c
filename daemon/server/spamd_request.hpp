// A request in SpamAssassin's spamd protocol: a command line, headers, a blank line, the message.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "milter/buffer.hpp"

namespace nearword {

enum class SpamdCommand { check, symbols, report, report_if_spam, process, headers, tell, ping };

struct SpamdRequest {
    SpamdCommand command = SpamdCommand::ping;
    bool wants_content_length = false;  // from version 1.3 on; Exim, at 1.2, cannot read one
    std::string user;
    std::string message_class;  // these three are for TELL, in lower case
    std::string set;
    std::string remove;
    milter::Buffer message;
    std::size_t size = 0;  // as sent: more than message.size() if it was cut

    [[nodiscard]] bool truncated() const { return message.size() < size; }
};

class SpamdReader {
public:
    static constexpr std::size_t max_head_bytes = 8192;

    explicit SpamdReader(std::size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

    // Both return whether the request has ended; then either it or `error` is ready.
    bool consume(std::string_view& bytes, std::size_t room);
    bool finish();

    [[nodiscard]] std::size_t buffered() const { return head_bytes_ + request.message.size(); }

    SpamdRequest request;
    std::string error;

private:
    void read_command(std::string_view line);
    void read_header(std::string_view line);
    void keep(std::string_view bytes, std::size_t room);

    std::size_t max_message_bytes_;
    std::string line_;
    std::size_t head_bytes_ = 0;
    bool has_command_ = false;
    bool in_message_ = false;
    std::optional<std::size_t> content_length_;  // without one, the message ends with the stream
};

}  // namespace nearword
