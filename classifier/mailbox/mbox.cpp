#include "classifier/mailbox/mbox.hpp"

#include <algorithm>
#include <charconv>

#include "classifier/mail/fields.hpp"
#include "classifier/mail/parse.hpp"
#include "classifier/mailbox/folder_role.hpp"
#include "classifier/mailbox/recognition.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/name_table.hpp"
#include "classifier/text/scan.hpp"

namespace nearword {
namespace {

constexpr std::size_t lookahead_bytes = 2048;  // a separator and the line after it
constexpr std::size_t min_block_bytes = 4 << 10;
constexpr std::size_t max_block_bytes = 256 << 10;
constexpr std::size_t opening_bytes = 16 << 10;
constexpr std::size_t mozilla_expunged = 0x0008;
constexpr std::string_view line_of_from = "\nFrom ";

std::size_t number_in(std::string_view text, int base) {
    std::size_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number, base);
    return number;
}

std::string_view without_final_blank_line(std::string_view message) {
    if (message.ends_with("\n\r\n"))
        message.remove_suffix(2);
    else if (message.ends_with("\n\n"))
        message.remove_suffix(1);
    return message;
}

// One pass, in place of one for each of them.
bool has_mailbox_header(std::string_view message) {
    static constexpr auto names =
        name_list({"x-mozilla-status", "x-status", "x-imap", "x-gmail-labels"});
    FieldReader fields(without_file_prefix(message));
    while (const auto field = fields.next()) {
        if (names.has(field->name)) return true;
    }
    return false;
}

std::size_t find_line_of_from(std::string_view text, std::size_t from) {
    for (; (from = find_pair(text, from, '\n', 'F')) < text.size(); ++from) {
        if (text.substr(from).starts_with(line_of_from)) return from;
    }
    return std::string_view::npos;
}

}  // namespace

MboxSplitter::MboxSplitter(InputStream& stream, std::size_t size_hint,
                           std::size_t max_message_bytes)
    : stream_(stream), size_hint_(size_hint), max_message_bytes_(max_message_bytes) {
    fill_to(opening_bytes);
    lines_end_in_cr_ = buffer_.starts_with("From ") && buffer_.find('\n') == std::string::npos;
    if (lines_end_in_cr_) std::ranges::replace(buffer_, '\r', '\n');
    const std::size_t first = buffer_.find_first_not_of("\xef\xbb\xbf\r\n");
    is_mbox_ = first != std::string::npos && buffer_.compare(first, 5, "From ") == 0 &&
               looks_like_mail(std::string_view(buffer_).substr(first));
    if (!is_mbox_ && first != std::string::npos) is_mbox_ = separator_at(first);
    if (is_mbox_) start_ = first;
}

std::optional<MboxSplitter::Entry> MboxSplitter::next() {
    if (finished_) return std::nullopt;
    if (!is_mbox_) {
        finished_ = true;
        if (!exhausted_)
            buffer_.reserve(std::min(size_hint_, max_message_bytes_) + max_block_bytes);
        fill_to(max_message_bytes_);
        buffer_.resize(std::min(buffer_.size(), max_message_bytes_));
        return Entry{.bytes = std::move(buffer_), .last = true};
    }
    if (start_ > buffer_.size() / 2) buffer_.erase(0, std::exchange(start_, 0));
    std::size_t end = find_separator(start_);
    end = declared_end(end).value_or(end);
    finished_ = end == buffer_.size();

    std::string_view entry = std::string_view(buffer_).substr(start_, end - start_);
    start_ = end;
    const auto arrived = separator_time(take_line(entry));
    entry = without_final_blank_line(entry).substr(0, max_message_bytes_);
    return Entry{std::string(entry), arrived, finished_};
}

bool MboxSplitter::fill_to(std::size_t size) {
    while (buffer_.size() < size && !exhausted_) {
        const std::size_t had = buffer_.size();
        exhausted_ =
            !stream_.read_more(buffer_, std::clamp(size_hint_, min_block_bytes, max_block_bytes));
        if (lines_end_in_cr_) std::replace(buffer_.begin() + had, buffer_.end(), '\r', '\n');
    }
    return buffer_.size() >= size;
}

bool MboxSplitter::separator_at(std::size_t position) {
    fill_to(position + lookahead_bytes);
    return starts_with_separator(std::string_view(buffer_).substr(position));
}

// Where the next separator starts, or the end of the stream.
std::size_t MboxSplitter::find_separator(std::size_t from) {
    const std::size_t kept_end = start_ + max_message_bytes_ + lookahead_bytes;
    for (;;) {
        if (from > kept_end + max_block_bytes) {
            buffer_.erase(kept_end, from - kept_end);
            from = kept_end;
        }
        const std::size_t found = find_line_of_from(buffer_, from);
        if (found == std::string::npos) {
            from = std::max(from, buffer_.size() - std::min(buffer_.size(), line_of_from.size()));
            if (!fill_to(buffer_.size() + 1)) return buffer_.size();
        } else if (separator_at(from = found + 1)) {
            return from;
        }
    }
}

// mboxcl2 quotes nothing and gives the body's length. A sender may write that header too, so it
// is believed only where it ends the message exactly.
std::optional<std::size_t> MboxSplitter::declared_end(std::size_t first_separator) {
    std::string_view rest = std::string_view(buffer_).substr(start_, first_separator - start_);
    take_line(rest);
    const std::size_t length = number_in(raw_header(rest, "content-length"), 10);
    if (length == 0 || length > max_message_bytes_) return std::nullopt;
    while (!take_line(rest).empty()) continue;

    std::size_t end = first_separator - rest.size() + length;
    fill_to(end + lookahead_bytes);
    if (end <= first_separator || end > buffer_.size()) return std::nullopt;
    for (const char expected : {'\r', '\n'}) {
        if (end < buffer_.size() && buffer_[end] == expected) ++end;
    }
    if (end == buffer_.size() || (buffer_[end - 1] == '\n' && separator_at(end))) return end;
    return std::nullopt;
}

std::string_view reason_to_leave_out(std::string_view mbox_entry, std::optional<Label> label) {
    if (!has_mailbox_header(mbox_entry)) return {};
    if ((number_in(raw_header(mbox_entry, "x-mozilla-status"), 16) & mozilla_expunged) != 0 ||
        raw_header(mbox_entry, "x-status").find('D') != std::string::npos) {
        return "deleted";
    }
    if (!raw_header(mbox_entry, "x-imap").empty()) return "a mailbox's own data";
    const std::string labels = decoded_header(raw_header(mbox_entry, "x-gmail-labels"));
    for (std::string_view rest = labels; !rest.empty();) {
        const auto reason = reason_to_leave_out(role_of_folder(take_until(rest, ',')), label);
        if (!reason.empty()) return reason;
    }
    return {};
}

}  // namespace nearword
