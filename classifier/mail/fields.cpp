#include "classifier/mail/fields.hpp"

#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword {
namespace {

constexpr std::size_t last_field_bytes = 64 << 10;

// Where the next line that is not a continuation starts.
std::size_t end_of_field(std::string_view text, std::size_t from) {
    const std::size_t line_end = find_where(text, from, [](Bytes here, Bytes next) {
        return (here == '\n') & (next != ' ') & (next != '\t');
    });
    return std::min(text.size(), line_end + 1);
}

}  // namespace

std::optional<Field> FieldReader::next() {
    if (count_ == max_fields) skip_to_last_fields();
    const std::size_t name_end = find_where(
        text_, 0, [](Bytes here, Bytes) { return (here <= ' ') | (here > '~') | (here == ':'); });
    std::size_t colon = name_end;
    while (name_end > 0 && colon < text_.size() && (text_[colon] == ' ' || text_[colon] == '\t')) {
        ++colon;
    }
    if (name_end == 0 || colon == text_.size() || text_[colon] != ':') {
        if (text_.starts_with('\n') || text_.starts_with("\r\n")) take_line(text_);
        return std::nullopt;
    }
    const std::size_t end = end_of_field(text_, colon);
    const Field field{text_.substr(0, name_end), text_.substr(colon + 1, end - colon - 1)};
    text_.remove_prefix(end);
    ++count_;
    return field;
}

void FieldReader::skip_to_last_fields() {
    if (text_.starts_with('\n') || text_.starts_with('\r')) return;
    const std::size_t blank_line = find_where(text_, 0, [](Bytes here, Bytes next) {
        return (here == '\n') & ((next == '\n') | (next == '\r'));
    });
    if (blank_line > last_field_bytes) {
        text_.remove_prefix(end_of_field(text_, blank_line - last_field_bytes));
    }
}

std::string_view without_file_prefix(std::string_view raw) {
    raw = without_byte_order_mark(raw);
    // A mailbox adds one such line, and a forwarding script may have left another.
    for (int line = 0; line < 2; ++line) {
        if (!without_mbox_quoting(raw).starts_with("From ") || raw.starts_with("From :")) break;
        raw.remove_prefix(next_line(raw, 0));
    }
    return raw;
}

std::string unfolded(std::string_view value, std::size_t max_bytes) {
    std::string result;
    if (value.size() <= max_bytes) result.reserve(value.size());
    for (std::size_t start = skip_blank(value, 0);
         start < value.size() && result.size() < max_bytes;) {
        const std::size_t end = find_where(value, start, [](Bytes here, Bytes next) {
            return (here < ' ') | ((here == ' ') & (next <= ' '));
        });
        if (!result.empty()) result += ' ';
        result += value.substr(start, std::min(end - start, max_bytes - result.size()));
        start = skip_blank(value, end);
    }
    return result;
}

std::string_view take_clause(std::string_view& value) {
    bool quoted = false;
    std::size_t comments = 0;
    std::size_t end = 0;
    for (; end < value.size(); ++end) {
        const char c = value[end];
        if (c == ';' && !quoted && comments == 0) break;
        if (c == '\\' && (quoted || comments > 0)) ++end;
        if (c == '"' && comments == 0) quoted = !quoted;
        if (c == '(' && !quoted) ++comments;
        if (c == ')' && comments > 0) --comments;
    }
    const std::string_view clause = value.substr(0, end);
    value.remove_prefix(std::min(value.size(), end + 1));
    return clause;
}

std::optional<Parameter> take_parameter(std::string_view& value) {
    while (!value.empty()) {
        const std::string_view clause = take_clause(value);
        const std::size_t equals = clause.find('=');
        if (equals == std::string_view::npos) continue;
        std::string_view name = trimmed(clause.substr(0, equals));
        // Some senders forget the semicolon: "text/html charset=utf-8".
        const auto blank = std::find_if(name.rbegin(), name.rend(), is_space);
        name.remove_prefix(name.rend() - blank);
        std::string_view text = trimmed(clause.substr(equals + 1));
        if (text.starts_with('"')) {
            text.remove_prefix(1);
            std::size_t end = 0;
            while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
            text = text.substr(0, end);
        }
        return Parameter{name, text};
    }
    return std::nullopt;
}

std::string_view parameter(std::string_view value, std::string_view name) {
    while (const auto candidate = take_parameter(value)) {
        if (equal_ignoring_case(candidate->name, name)) return candidate->value;
    }
    return {};
}

std::string_view first_token(std::string_view value) {
    constexpr std::size_t max_token_bytes = 100;
    for (std::size_t comments = 0; !value.empty(); value.remove_prefix(1)) {
        const char c = value.front();
        if (comments == 0 && c != '(' && static_cast<unsigned char>(c) > ' ') break;
        if (c == '\\' && value.size() > 1) value.remove_prefix(1);
        comments += c == '(' ? 1 : c == ')' ? -1 : 0;
    }
    value = value.substr(0, max_token_bytes);
    if (value.starts_with('"')) value.remove_prefix(1);
    const auto* const end = std::ranges::find_if(value, [](char c) {
        return c <= ' ' || c > '~' || c == ';' || c == '(' || c == '"' || c == ',';
    });
    return {value.begin(), end};
}

}  // namespace nearword
