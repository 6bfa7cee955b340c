// The HTML elements that we know, and how each lays out its text.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace nearword::html {

enum class Layout : std::uint8_t {
    inline_text,
    block,
    table_part,  // means nothing outside a table
    cell,
    empty,       // has no content and no end tag
    line_break,  // likewise
    raw_text,    // its content is not markup
    ignored,
};

struct TagInfo {
    std::string_view name;
    Layout layout = Layout::inline_text;
};

inline constexpr auto known_tags = [] {
    using enum Layout;
    // clang-format off
    return std::to_array<TagInfo>({
        {"unknown"}, {"a"}, {"abbr"}, {"audio"}, {"b"}, {"big"}, {"blink"}, {"button"}, {"cite"},
        {"code"}, {"del"}, {"em"}, {"font"}, {"i"}, {"ins"}, {"label"}, {"mark"}, {"marquee"},
        {"nobr"}, {"noscript"}, {"o:p"}, {"object"}, {"picture"}, {"s"}, {"select"}, {"small"},
        {"span"}, {"strike"}, {"strong"}, {"sub"}, {"sup"}, {"svg"}, {"template"}, {"tt"}, {"u"},
        {"video"},
        {"address", block}, {"article", block}, {"aside", block}, {"blockquote", block},
        {"body", block}, {"center", block}, {"dd", block}, {"details", block}, {"div", block},
        {"dl", block}, {"dt", block}, {"fieldset", block}, {"figcaption", block},
        {"figure", block}, {"footer", block}, {"form", block}, {"h1", block}, {"h2", block},
        {"h3", block}, {"h4", block}, {"h5", block}, {"h6", block}, {"header", block},
        {"html", block}, {"legend", block}, {"li", block}, {"main", block}, {"nav", block},
        {"ol", block}, {"option", block}, {"p", block}, {"pre", block}, {"section", block},
        {"summary", block}, {"table", block}, {"ul", block},
        {"caption", table_part}, {"tbody", table_part}, {"tfoot", table_part},
        {"thead", table_part}, {"tr", table_part}, {"td", cell}, {"th", cell},
        {"area", empty}, {"base", empty}, {"col", empty}, {"embed", empty}, {"img", empty},
        {"input", empty}, {"link", empty}, {"meta", empty}, {"param", empty}, {"source", empty},
        {"wbr", empty}, {"br", line_break}, {"hr", line_break},
        {"iframe", raw_text}, {"noembed", raw_text}, {"noframes", raw_text}, {"script", raw_text},
        {"style", raw_text}, {"textarea", raw_text}, {"title", raw_text}, {"xmp", raw_text},
        {"plaintext", raw_text}, {"head", ignored}, {"colgroup", ignored},
    });
    // clang-format on
}();

// An index into known_tags.
using TagId = std::uint8_t;
inline constexpr TagId unknown_tag = 0;

consteval TagId tag(std::string_view name) {
    TagId id = 0;
    while (known_tags.at(id).name != name) ++id;
    return id;
}

// For a name in any letter case.
TagId find_tag(std::string_view name);

}  // namespace nearword::html
