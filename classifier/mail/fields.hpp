// The syntax of header blocks, over views of the raw message.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nearword {

struct Field {
    std::string_view name;
    std::string_view value;  // still folded and encoded
};

// As in Postfix, a blank line or any line that is not a header ends the block. Of a block with
// over max_fields, both ends are read.
class FieldReader {
public:
    static constexpr std::size_t max_fields = 100'000;

    explicit FieldReader(std::string_view text) : text_(text) {}

    std::optional<Field> next();

    // What follows the block, once next() has returned nothing.
    [[nodiscard]] std::string_view body() const { return text_; }
    [[nodiscard]] std::size_t count() const { return count_; }

private:
    void skip_to_last_fields();

    std::string_view text_;
    std::size_t count_ = 0;
};

// Without what a file puts before the first header: a byte order mark and mbox "From " lines.
std::string_view without_file_prefix(std::string_view raw);

// Trimmed, each run of blanks and line ends made one space, and cut at `max_bytes`.
std::string unfolded(std::string_view value, std::size_t max_bytes);

// Removes and returns what precedes the first ';' outside quotes and comments.
std::string_view take_clause(std::string_view& value);

struct Parameter {
    std::string_view name;
    std::string_view value;  // without its quotes
};

// Removes and returns the next `name=value` of a field such as Content-Type.
std::optional<Parameter> take_parameter(std::string_view& value);

// The value of the first parameter with this lower-case name, or nothing.
std::string_view parameter(std::string_view value, std::string_view name);

// The leading word of a value, such as "base64" or "text/html". Comments may precede it.
std::string_view first_token(std::string_view value);

}  // namespace nearword
