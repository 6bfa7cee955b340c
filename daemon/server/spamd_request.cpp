#include "daemon/server/spamd_request.hpp"

#include <array>
#include <charconv>
#include <tuple>

#include "classifier/text/ascii.hpp"
#include "milter/mail.hpp"

namespace nearword {
namespace {

// In the order of SpamdCommand.
constexpr std::array<std::string_view, 8> command_names = {
    "CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL", "PING"};

}  // namespace

bool SpamdReader::consume(std::string_view& bytes, std::size_t room) {
    while (!in_message_ && !bytes.empty()) {
        const bool line_ends = bytes.find('\n') != std::string_view::npos;
        const std::string_view piece = take_until(bytes, '\n');
        head_bytes_ += piece.size() + (line_ends ? 1 : 0);
        if (head_bytes_ > max_head_bytes) {
            error = "the request's headers are too long";
            return true;
        }
        line_ += piece;
        if (!line_ends) return false;
        const std::string line = std::exchange(line_, {});
        has_command_ ? read_header(trimmed(line)) : read_command(trimmed(line));
        if (!error.empty()) return true;
    }
    if (!in_message_) return false;
    if (request.command == SpamdCommand::ping) return true;
    const std::string_view part =
        bytes.substr(0, content_length_.value_or(std::string_view::npos) - request.size);
    bytes.remove_prefix(part.size());
    keep(part, room);
    return content_length_ == request.size;
}

bool SpamdReader::finish() {
    if (head_bytes_ == 0) return false;
    const bool is_ping = has_command_ && request.command == SpamdCommand::ping;
    if (!is_ping && (!in_message_ || content_length_)) error = "the request ends early";
    return true;
}

void SpamdReader::read_command(std::string_view line) {
    const auto* name = std::ranges::find(command_names, take_until(line, ' '));
    if (name == command_names.end() || !line.starts_with("SPAMC/")) {
        error = "unknown command";
        return;
    }
    request.command = static_cast<SpamdCommand>(name - command_names.begin());
    request.wants_content_length = line >= "SPAMC/1.3";
    has_command_ = true;
}

void SpamdReader::read_header(std::string_view line) {
    in_message_ = line.empty();
    const std::string name = lowered(take_until(line, ':'));
    const std::string_view value = trimmed(line);
    if (name == "user") request.user = value.substr(0, milter::max_envelope_bytes);
    if (name == "message-class") request.message_class = lowered(value);
    if (name == "set") request.set = lowered(value);
    if (name == "remove") request.remove = lowered(value);
    if (name == "compress") error = "compression is not supported";
    if (name == "content-length") {
        const auto read = std::from_chars(value.begin(), value.end(), content_length_.emplace());
        if (read.ec != std::errc() || read.ptr != value.end()) error = "bad Content-length";
    }
}

void SpamdReader::keep(std::string_view bytes, std::size_t room) {
    const std::size_t kept = request.message.size();
    const std::size_t most =
        std::min(max_message_bytes_, std::max(kept + room, milter::assured_bytes));
    if (!request.truncated()) std::ignore = request.message.append(bytes.substr(0, most - kept));
    request.size += bytes.size();
}

}  // namespace nearword
