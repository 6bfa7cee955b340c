#include <array>
#include <charconv>

#include "classifier/attachments/contents.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/charset.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_group_depth = 200;

constexpr std::array<std::string_view, 9> groups_without_text{"fonttbl",   "colortbl", "stylesheet",
                                                              "info",      "pict",     "object",
                                                              "listtable", "pntext",   "listtext"};

class RtfReader {
public:
    explicit RtfReader(std::string_view source) : rest_(source) {}

    Contents read() {
        while (!rest_.empty()) {
            const char c = take();
            if (c == '{' && groups_.size() < max_group_depth) {
                groups_.push_back(groups_.back());
            } else if (c == '}' && groups_.size() > 1) {
                groups_.pop_back();
            } else if (c == '\\' && !rest_.empty()) {
                is_letter(rest_.front()) ? read_word() : read_symbol(take());
            } else if (c != '\r' && c != '\n' && c != '{' && c != '}') {
                add(c);
            }
        }
        convert();
        return wraps_html_ ? Contents{.page = std::move(text_)} : Contents{std::move(text_)};
    }

private:
    struct Group {
        bool skipped = false;
        bool only_for_rtf = false;  // what Outlook has added to the HTML that it wraps
        int substitutes = 1;        // the characters that follow \u for old readers
    };

    char take() {
        const char c = rest_.front();
        rest_.remove_prefix(1);
        return c;
    }

    [[nodiscard]] bool is_text() const {
        return !groups_.back().skipped && !groups_.back().only_for_rtf;
    }

    void add(char byte) {
        if (substitutes_ > 0) {
            --substitutes_;
        } else if (is_text()) {
            bytes_ += byte;
        }
    }

    void convert() {
        if (!bytes_.empty()) text_ += to_utf8(bytes_, charset_);
        bytes_.clear();
    }

    void read_symbol(char symbol) {
        if (symbol == '*') {
            // An optional group. Two kinds matter: HTML tags, and the targets of links.
            groups_.back().skipped =
                groups_.back().skipped || !(rest_.starts_with("\\htmltag") ||
                                            (rest_.starts_with("\\fldinst") && !wraps_html_));
        } else if (symbol == '\'' && rest_.size() >= 2) {
            const int high = hex_value(take());
            add(static_cast<char>(high * 16 + hex_value(take())));
        } else if (symbol != '-') {
            add(symbol == '~' ? ' ' : symbol);
        }
    }

    void read_word() {
        const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
        int number = 1;
        rest_ = {std::from_chars(word.end(), rest_.end(), number).ptr, rest_.end()};
        if (rest_.starts_with(' ')) take();
        Group& group = groups_.back();
        if (word == "par" || word == "line" || word == "row") add('\n');
        if (word == "tab" || word == "cell" || word == "fldrslt") add(' ');
        if (word == "fromhtml") wraps_html_ = true;
        if (word == "htmlrtf") group.only_for_rtf = number != 0;
        if (word == "htmltag") group.only_for_rtf = false;
        if (word == "ansicpg" && charset_.empty()) charset_ = "windows-" + std::to_string(number);
        if (word == "uc") group.substitutes = number;
        if (word == "u") add_character(static_cast<char16_t>(number));
        if (std::ranges::find(groups_without_text, word) != groups_without_text.end())
            group.skipped = true;
    }

    void add_character(char16_t unit) {
        convert();
        const bool is_surrogate = unit >= 0xD800 && unit <= 0xDFFF;
        if (is_text()) append_character(text_, is_surrogate ? U' ' : unit);
        substitutes_ = std::min(groups_.back().substitutes, 2);
    }

    std::string_view rest_;
    std::vector<Group> groups_{1};
    std::string charset_;
    std::string bytes_;  // in that charset; they follow text_
    std::string text_;
    int substitutes_ = 0;
    bool wraps_html_ = false;
};

}  // namespace

Contents read_rtf(std::string_view source) { return RtfReader(source).read(); }

}  // namespace nearword
