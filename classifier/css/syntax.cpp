#include "classifier/css/syntax.hpp"

#include <utility>

#include "classifier/text/ascii.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword::css {
namespace {

constexpr std::size_t max_escape_digits = 6;

// The last character of the string that opens at `at`. A line end closes it too.
std::size_t end_of_string(std::string_view css, std::size_t at) {
    const char quote = css[at];
    for (++at; at < css.size() && css[at] != quote && css[at] != '\n'; ++at) {
        if (css[at] == '\\') ++at;
    }
    return at;
}

// Quotes and comment marks mean nothing in url(a'b). Returns its ')', or else `open`.
std::size_t end_of_bare_url(std::string_view css, std::size_t open) {
    if (open < 3 || !equal_ignoring_case(css.substr(open - 3, 3), "url")) return open;
    const std::size_t start = skip_blank(css, open + 1);
    if (start < css.size() && (css[start] == '"' || css[start] == '\'')) return open;
    return find_byte(css, start, ')');
}

// Of the escape whose backslash starts `css`.
std::size_t escape_length(std::string_view css) {
    std::size_t end = 1;
    while (end < css.size() && end <= max_escape_digits && hex_value(css[end]) >= 0) ++end;
    if (end < css.size() && (end == 1 || is_space(css[end]))) ++end;
    return end;
}

}  // namespace

std::size_t find_outside(std::string_view css, std::size_t from, char stop, char other_stop) {
    std::string closers;
    for (std::size_t at = from;; ++at) {
        at = find_where(css, at, [=](Bytes here, Bytes) {
            return (here == static_cast<unsigned char>(stop)) | (here == '"') |
                   (here == static_cast<unsigned char>(other_stop)) | (Bytes(here - '\'') < 3) |
                   (Bytes((here | 0x20) - '{') < 3);  // '() [\] {|}
        });
        if (at == css.size()) return at;
        const char c = css[at];
        if (closers.empty() && (c == stop || c == other_stop)) return at;
        if (c == '\\') {
            ++at;
        } else if (c == '"' || c == '\'') {
            at = end_of_string(css, at);
        } else if (c == '(') {
            const std::size_t open = std::exchange(at, end_of_bare_url(css, at));
            if (at == open) closers += ')';
        } else if (c == '[' || c == '{') {
            closers += c == '[' ? ']' : '}';
        } else if (closers.ends_with(c)) {
            closers.pop_back();
        }
    }
}

std::string_view take_piece(std::string_view& css, char separator) {
    const std::string_view piece = css.substr(0, find_outside(css, 0, separator, separator));
    css.remove_prefix(std::min(css.size(), piece.size() + 1));
    return trimmed(piece);
}

std::string_view take_word(std::string_view& value) {
    const auto parts_words = [](char c) { return is_space(c) || c == ',' || c == '/'; };
    while (!value.empty() && parts_words(value.front())) value.remove_prefix(1);
    std::size_t end = 0;
    while (end < value.size() && !parts_words(value[end])) {
        if (value[end++] != '(') continue;
        end = find_outside(value, end, ')', ')') + 1;
        break;
    }
    const std::string_view word = value.substr(0, end);
    value.remove_prefix(word.size());
    return word;
}

std::string_view take_name(std::string_view& css) {
    std::size_t end = 0;
    while (end < css.size()) {
        const char c = css[end];
        if (c == '\\') {
            end += escape_length(css.substr(end));
        } else if (is_letter(c) || is_digit(c) || c == '-' || c == '_' || !is_ascii(c)) {
            ++end;
        } else {
            break;
        }
    }
    const std::string_view name = css.substr(0, end);
    css.remove_prefix(end);
    return name;
}

std::string_view take_bracketed(std::string_view& css) {
    const char closer = css.front() == '(' ? ')' : css.front() == '[' ? ']' : '}';
    const std::size_t end = find_outside(css, 1, closer, closer);
    const std::string_view inside = css.substr(1, end - 1);
    css.remove_prefix(std::min(css.size(), end + 1));
    return inside;
}

Function as_function(std::string_view word) {
    const std::string_view name = take_name(word);
    if (!word.starts_with('(')) return {};
    return {name, take_bracketed(word)};
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> keywords) {
    return std::ranges::any_of(
        keywords, [&](std::string_view keyword) { return equal_ignoring_case(word, keyword); });
}

std::string without_comments(std::string_view css) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = 0;; ++at) {
        at = find_where(css, at, [](Bytes here, Bytes next) {
            return ((here == '/') & (next == '*')) | (here == '"') | (here == '\'') |
                   (here == '(') | (here == '\\');
        });
        if (at == css.size()) return result.append(css.substr(std::min(done, at)));
        if (css[at] == '/') {
            result.append(css.substr(done, at - done)) += ' ';
            at = find_pair(css, at + 2, '*', '/') + 1;
            done = at + 1;
        } else if (css[at] == '\\') {
            ++at;
        } else {
            at = css[at] == '(' ? end_of_bare_url(css, at) : end_of_string(css, at);
        }
    }
}

std::string unescaped(std::string_view css) {
    std::string result;
    for (std::size_t at = 0; (at = css.find('\\')) != std::string_view::npos;) {
        result += css.substr(0, at);
        const std::string_view escape = css.substr(at + 1, escape_length(css.substr(at)) - 1);
        css.remove_prefix(at + 1 + escape.size());
        if (escape.empty() || hex_value(escape.front()) < 0) {
            result += escape;
            continue;
        }
        char32_t character = 0;
        for (const char digit : trimmed(escape)) character = character * 16 + hex_value(digit);
        const bool valid = character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
        append_character(result, valid ? character : replacement_character);
    }
    return result.append(css);
}

}  // namespace nearword::css
