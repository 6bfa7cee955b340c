#include "classifier/mailbox/recognition.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>

#include "classifier/support/ascii.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_line_bytes = 1000;  // RFC 5322, 2.1.1

constexpr std::array<std::string_view, 10> telltale_headers{
    "received:", "from:",       "subject:",      "to:",           "return-path:",
    "date:",     "message-id:", "content-type:", "mime-version:", "delivered-to:"};

constexpr std::array<std::string_view, 12> months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                  "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

int leading_number(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

std::chrono::seconds time_of_day(std::string_view text) {
    const std::chrono::hours hours(leading_number(take_until(text, ':')));
    const std::chrono::minutes minutes(leading_number(take_until(text, ':')));
    return hours + minutes + std::chrono::seconds(leading_number(text));
}

}  // namespace

bool starts_with_header(std::string_view text) {
    const auto* end =
        std::ranges::find_if(text, [](char c) { return c <= ' ' || c > '~' || c == ':'; });
    return end != text.begin() && end != text.end() && *end == ':';
}

bool is_binary(std::string_view start) {
    start = start.substr(0, max_line_bytes);
    return start.starts_with("%PDF-") || start.find('\0') != std::string_view::npos;
}

bool looks_like_mail(std::string_view start) {
    if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
    start = trimmed(start);
    if (start.starts_with("From ") || start.starts_with(">From ")) take_line(start);
    if (!starts_with_header(start)) return false;
    for (std::string_view line = take_line(start); !line.empty(); line = take_line(start)) {
        const auto opens_line = [&](auto name) { return starts_ignoring_case(line, name); };
        if (std::ranges::any_of(telltale_headers, opens_line)) return true;
    }
    return false;
}

std::optional<std::int64_t> separator_time(std::string_view line) {
    using namespace std::chrono;
    unsigned month_number = 0;
    unsigned day_number = 0;
    int year_number = 0;
    std::optional<seconds> time;
    for (line = line.substr(0, max_line_bytes); !line.empty();) {
        const std::string_view word = take_until(line, ' ');
        if (const auto* found = std::ranges::find(months, word); found != months.end()) {
            month_number = found - months.begin() + 1;
        }
        if (word.empty() || word.size() > 8 || !is_digit(word.front())) continue;
        if (word.find(':') != std::string_view::npos) {
            time = time_of_day(word);
        } else if (word.size() == 4) {
            year_number = leading_number(word);
        } else if (word.size() <= 2 && day_number == 0) {
            day_number = leading_number(word);
        }
    }
    const year_month_day date = year(year_number) / month(month_number) / day(day_number);
    if (!time || year_number == 0 || !date.ok()) return std::nullopt;
    return (sys_days(date) + *time).time_since_epoch().count();
}

bool starts_with_separator(std::string_view text) {
    if (!text.starts_with("From ")) return false;
    text = text.substr(0, 2 * max_line_bytes);
    const std::string_view line = trimmed(take_line(text));
    if (text.starts_with(">From ")) take_line(text);
    const std::string_view rest = trimmed(line.substr(4));
    const bool lone_address =
        rest.find(' ') == std::string_view::npos && rest.find('@') != std::string_view::npos;
    return starts_with_header(text) &&
           (rest.empty() || rest == "-" || lone_address || separator_time(line));
}

bool holds_several_messages(std::string_view bytes) {
    if (!starts_with_separator(bytes)) return false;
    for (std::size_t at = 0; (at = bytes.find("\nFrom ", at)) != std::string_view::npos;) {
        if (starts_with_separator(bytes.substr(++at))) return true;
    }
    return false;
}

}  // namespace nearword
