// Cuts an mbox into messages while it is read, so that memory depends on the message and not on
// the mailbox. A stream that does not start as an mbox is one message.
//
// It reads mboxo, mboxrd and mboxcl2, with LF or CRLF. ">From " quoting is left in place, because
// it cannot be undone in general; parse_message() reads quoted and unquoted lines alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "classifier/files/input_stream.hpp"
#include "classifier/mail/label.hpp"

namespace nearword {

class MboxSplitter {
public:
    struct Entry {
        std::string bytes;
        std::optional<std::int64_t> arrived;
        bool last = false;
    };

    // `size_hint` only spares allocations.
    MboxSplitter(InputStream& stream, std::size_t size_hint, std::size_t max_message_bytes);

    [[nodiscard]] bool is_mbox() const { return is_mbox_; }
    [[nodiscard]] std::string_view opening() const { return buffer_; }  // before any call to next()

    std::optional<Entry> next();

private:
    bool fill_to(std::size_t size);
    bool separator_at(std::size_t position);
    std::size_t find_separator(std::size_t from);
    std::optional<std::size_t> declared_end(std::size_t first_separator);

    InputStream& stream_;
    std::size_t size_hint_;
    std::size_t max_message_bytes_;
    std::string buffer_;
    std::size_t start_ = 0;  // of the next entry
    bool is_mbox_ = false;
    bool lines_end_in_cr_ = false;  // as Eudora and other classic Mac clients wrote them
    bool exhausted_ = false;
    bool finished_ = false;
};

// From the marks that Thunderbird, Dovecot and Google Takeout leave; empty if there is no reason.
std::string_view reason_to_leave_out(std::string_view mbox_entry, std::optional<Label> label);

}  // namespace nearword
