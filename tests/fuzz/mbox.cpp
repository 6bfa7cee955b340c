// Mailboxes, plain or compressed.
#include "classifier/mailbox/mbox.hpp"

#include "tests/fuzz/target.hpp"

namespace nearword {

void fuzz(std::string_view input) {
    const std::size_t max_message_bytes = input.size() % 2 == 0 ? 1 << 20 : 300;
    read_or_refuse([&] {
        InputStream stream(file_holding(input), "input");
        MboxSplitter splitter(stream, input.size() % 64, max_message_bytes);
        while (const auto entry = splitter.next()) {
            require(entry->bytes.size() <= max_message_bytes, "a message keeps to its limit");
            reason_to_leave_out(entry->bytes, Label::ham);
        }
    });
}

}  // namespace nearword
