// Joins text as a browser does: references are decoded, and blanks collapse.
#pragma once

#include <string>
#include <string_view>

#include "classifier/html/entities.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {

inline void add_space(std::string& text) {
    if (!text.empty() && text.back() != ' ' && text.back() != '\n') text += ' ';
}

inline void add_line_break(std::string& text) {
    if (text.ends_with(' ')) text.pop_back();
    if (!text.empty() && text.back() != '\n') text += '\n';
}

// Decodes references, and makes each run of blanks one space.
inline void append_text(std::string& text, std::string_view source) {
    while (!source.empty()) {
        std::size_t length = 0;
        if (static_cast<unsigned char>(source.front()) <= ' ') {
            add_space(text);
            length = skip_blank(source, 1);
        } else if (source.front() == '&') {
            take_reference(source, text);
            if (text.back() != ' ') continue;
            text.pop_back();
            add_space(text);
        } else {
            source = without_mbox_quoting(source);
            const std::size_t marks = std::min(source.size(), source.find_first_not_of('>'));
            length = find_where(source, marks, [](Bytes here, Bytes next) {
                return (here < ' ') | (here == '&') | (here == '>') |
                       ((here == ' ') & (next <= ' '));
            });
            text += source.substr(0, length);
        }
        source.remove_prefix(length);
    }
}

}  // namespace nearword::html
