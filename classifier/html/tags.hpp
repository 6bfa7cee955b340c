// The HTML elements that we know, and how each lays out its text.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace nearword::html {

enum class Layout : std::uint8_t {
    inline_text,
    formatting,  // inline, and goes on after the end of a block that it was left open in
    box,         // inline, but no end tag reaches out of it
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
    std::string_view style;  // a browser's own
};

inline constexpr auto known_tags = [] {
    using enum Layout;
    constexpr std::string_view unseen = "display:none";
    constexpr std::string_view smaller = "font-size:smaller";
    // clang-format off
    return std::to_array<TagInfo>({
        {"unknown"}, {"abbr"}, {"blink"}, {"cite"}, {"del"}, {"ins"}, {"label"}, {"noscript"},
        {"o:p"}, {"optgroup"}, {"picture"}, {"span"}, {"svg"}, {"text"},
        {"sub", inline_text, smaller}, {"sup", inline_text, smaller},
        {"bdo", inline_text, "unicode-bidi:bidi-override"},
        {"mark", inline_text, "color:black;background:yellow"},
        {"annotation", inline_text, unseen}, {"audio", inline_text, unseen},
        {"datalist", inline_text, unseen}, {"defs", inline_text, unseen},
        {"frameset", inline_text, unseen}, {"meter", inline_text, unseen},
        {"mphantom", inline_text, unseen}, {"progress", inline_text, unseen},
        {"rp", inline_text, unseen}, {"symbol", inline_text, unseen}, {"video", inline_text, unseen},

        {"a", formatting}, {"b", formatting}, {"big", formatting, "font-size:larger"},
        {"code", formatting}, {"em", formatting}, {"font", formatting}, {"i", formatting},
        {"nobr", formatting}, {"s", formatting}, {"small", formatting, smaller},
        {"strike", formatting}, {"strong", formatting}, {"tt", formatting}, {"u", formatting},

        {"button", box, "display:inline-block;padding:0 6px;font-size:13px;color:black;background:#eee"},
        {"marquee", box, "display:block;overflow:hidden"}, {"foreignobject", box, "display:block"},
        {"object", box}, {"select", box}, {"template", box, unseen},

        {"address", block}, {"article", block}, {"aside", block}, {"blockquote", block},
        {"body", block}, {"center", block}, {"dd", block}, {"details", block}, {"dialog", block},
        {"dir", block}, {"div", block}, {"dl", block}, {"dt", block}, {"fieldset", block},
        {"figcaption", block}, {"figure", block}, {"footer", block}, {"form", block},
        {"h1", block}, {"h2", block}, {"h3", block}, {"h4", block}, {"h5", block}, {"h6", block},
        {"header", block}, {"hgroup", block}, {"html", block}, {"legend", block}, {"li", block},
        {"listing", block}, {"main", block}, {"menu", block}, {"nav", block}, {"ol", block},
        {"option", block}, {"p", block}, {"pre", block}, {"search", block}, {"section", block},
        {"summary", block}, {"table", block}, {"ul", block},

        {"tbody", table_part}, {"tfoot", table_part}, {"thead", table_part}, {"tr", table_part},
        {"caption", cell}, {"td", cell}, {"th", cell},

        {"area", empty}, {"base", empty}, {"basefont", empty}, {"bgsound", empty}, {"col", empty},
        {"embed", empty}, {"frame", empty}, {"image", empty}, {"img", empty}, {"input", empty},
        {"keygen", empty}, {"link", empty}, {"meta", empty}, {"param", empty}, {"source", empty},
        {"track", empty}, {"wbr", empty}, {"br", line_break}, {"hr", line_break},

        {"iframe", raw_text}, {"noembed", raw_text}, {"noframes", raw_text}, {"script", raw_text},
        {"style", raw_text}, {"title", raw_text}, {"xmp", raw_text, "display:block"},
        {"plaintext", raw_text, "display:block"},
        {"textarea", raw_text, "display:block;overflow:hidden;font-size:13px;color:black;background:white"},
        {"head", ignored}, {"colgroup", ignored},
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

constexpr Layout layout_of(TagId element) { return known_tags[element].layout; }

// For a name in any letter case.
TagId find_tag(std::string_view name);

}  // namespace nearword::html
