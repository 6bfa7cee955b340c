#include "classifier/starter/markup.hpp"

#include <utility>

#include <fmt/core.h>

#include "classifier/text/ascii.hpp"

namespace nearword::starter {
namespace {

// Templates, in which {0} is the content and {1} the target of a link.
struct Layout {
    std::string_view page = "{0}";
    std::string_view paragraph = "{0}\n\n";
    std::string_view line_break = "\n";
    std::string_view heading = "{0}\n\n";
    std::string_view item = "- {0}\n";
    std::string_view quotation = "> {0}\n";
    std::string_view row = "{0}\n";
    std::string_view cell = "{0}  ";
    std::string_view footer = "--\n{0}";
    std::string_view link = "{0} <{1}>";
    std::string_view button = "{0}: {1}";
    std::string_view image;
    bool is_html = false;
};

Layout plain_layout(Style& style) {
    return {.heading = style.pick({"{0}\n\n", "{0}\n==========\n\n", "** {0} **\n\n"}),
            .item = style.pick({"- {0}\n", "* {0}\n", "• {0}\n"}),
            .footer = style.pick({"--\n{0}", "\n{0}", "__________\n{0}", "----------\n{0}"}),
            .link = style.pick({"{0} <{1}>", "{0} ({1})", "{0} [{1}]", "{0}: {1}"}),
            .button = style.pick({"{0}: {1}", "{0}\n{1}", "{0} ( {1} )"})};
}

constexpr std::string_view table_page =
    "<!DOCTYPE html><html><head><meta name=viewport content='width=device-width'>"
    "<title></title><style>a{{color:#15c}}</style></head><body><center>"
    "<table role=presentation><tbody><tr><td>{0}</td></tr></tbody></table></center>"
    "</body></html>";
constexpr std::string_view outlook_page =
    "<html><head><meta name=color-scheme content=light><link rel=stylesheet>"
    "<!--[if mso]><xml><o:AllowPNG/></xml><![endif]--><style>p{{margin:0}}</style>"
    "</head><body><div><table><tr><th>{0}</th></tr></table></div></body></html>";
constexpr std::string_view font_page =
    "<html><head><meta name=generator><title></title></head><body><table width=600>"
    "<tr><td><font face=Arial>{0}</font></td></tr></table></body></html>";
constexpr std::string_view article_page =
    "<html><head><style>td{{padding:8px}}</style></head><body><header></header><main>"
    "<section><article>{0}</article></section></main></body></html>";
constexpr std::string_view table_button =
    "<table><tr><td bgcolor=#1155cc><a href=\"{1}\" style='color:#fff'>"
    "{0}</a></td></tr></table>";

Layout html_layout(Style& style) {
    return {
        .page = style.pick({table_page, outlook_page, font_page, article_page,
                            "<html><body>{0}<o:p></o:p></body></html>", "<div dir=ltr>{0}</div>"}),
        .paragraph = style.pick({"<p>{0}</p>", "<p><span>{0}</span></p>", "<div>{0}</div><br>",
                                 "<table><tr><td>{0}</td></tr></table>"}),
        .line_break = "<br>",
        .heading = style.pick({"<h1>{0}</h1>", "<h1><strong>{0}</strong></h1>", "<h2>{0}</h2>",
                               "<h3>{0}</h3>", "<h4>{0}</h4>", "<p><b>{0}</b></p>"}),
        .item = style.pick({"<ul><li>{0}</li></ul>", "<ol><li>{0}</li></ol>", "<p>• {0}</p>"}),
        .quotation = "<blockquote>{0}</blockquote>",
        .row = style.pick(
            {"<table><tr>{0}</tr></table>", "<table><thead><tr>{0}</tr></thead></table>"}),
        .cell = style.pick({"<td>{0}</td>", "<td><strong>{0}</strong></td>"}),
        .footer = style.pick({"<hr><small>{0}</small>", "<footer>{0}</footer>", "<hr><i>{0}</i>",
                              "<div style='color:#666'>{0}</div>", "<em>{0}</em><sup></sup>"}),
        .link = style.pick({"<a href=\"{1}\">{0}</a>", "<a href=\"{1}\"><u>{0}</u></a>"}),
        .button = style.pick({table_button, "<a href=\"{1}\"><strong>{0}</strong></a>",
                              "<center><a href=\"{1}\"><b>{0}</b></a></center>"}),
        .image = "<img src=\"{1}\" alt=\"{0}\">",
        .is_html = true};
}

std::string filled(std::string_view pattern, std::string_view content,
                   std::string_view target = {}) {
    return fmt::format(fmt::runtime(pattern), content, target);
}

// Links, buttons and images.
std::string inline_markup(std::string_view line, const Layout& layout) {
    std::string out;
    for (const char c : line) {
        if (c == '<' && layout.is_html) {
            out += "&lt;";
        } else {
            out += c;
        }
    }
    for (std::size_t middle = 0; (middle = out.find("](", middle)) != std::string::npos;) {
        std::size_t start = out.rfind('[', middle);
        const std::size_t end = out.find(')', middle);
        if (start == std::string::npos || end == std::string::npos) break;
        const bool is_button = start > 0 && out[start - 1] == '[' && out[middle - 1] == ']';
        const bool is_image = start > 0 && out[start - 1] == '!';
        const std::string made = filled(is_button  ? layout.button
                                        : is_image ? layout.image
                                                   : layout.link,
                                        out.substr(start + 1, middle - start - (is_button ? 2 : 1)),
                                        out.substr(middle + 2, end - middle - 2));
        if (is_button || is_image) --start;
        out.replace(start, end + 1 - start, made);
        middle = start + made.size();
    }
    return out;
}

std::string table_row(std::string_view line, const Layout& layout) {
    std::string cells;
    while (!line.empty()) cells += filled(layout.cell, trimmed(take_until(line, '|')));
    return filled(layout.row, cells);
}

std::string blocks(std::string_view body, const Layout& layout) {
    std::string out;
    std::string paragraph;
    const auto add = [&](const std::string& block) {
        if (!paragraph.empty()) out += filled(layout.paragraph, std::exchange(paragraph, {}));
        out += block;
    };
    while (!body.empty()) {
        const std::string_view source = take_line(body);
        const std::string line = inline_markup(source, layout);
        if (source.empty()) {
            add({});
        } else if (source == "---") {
            add(filled(layout.footer, blocks(std::exchange(body, {}), layout)));
        } else if (source.starts_with("# ")) {
            add(filled(layout.heading, line.substr(2)));
        } else if (source.starts_with("- ")) {
            add(filled(layout.item, line.substr(2)));
        } else if (source.starts_with('>')) {
            add(filled(layout.quotation, trimmed(line.substr(1))));
        } else if (source.starts_with('|')) {
            add(table_row(line.substr(1), layout));
        } else {
            paragraph.append(paragraph.empty() ? "" : layout.line_break) += line;
        }
    }
    add({});
    return out;
}

}  // namespace

std::string as_plain_text(const Record& record, Style& style) {
    return blocks(record.body, plain_layout(style));
}

std::string as_html(const Record& record, Style& style) {
    const Layout layout = html_layout(style);
    std::string content;
    if (style.chance(35)) {
        content = filled("<span style='display:none'>{0}</span>",
                         inline_markup(record.field("Subject"), layout));
    }
    return filled(layout.page, content + blocks(record.body, layout));
}

}  // namespace nearword::starter
