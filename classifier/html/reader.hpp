// HTML to visible text, hidden text and links, in linear time.
//
// "Visible" is what a desktop mail client shows, without scripts and without remote content. In
// doubt text is hidden, because hidden text can still count against a message.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/text/link.hpp"

namespace nearword::html {

struct Page {
    std::string text;
    std::string hidden_text;
    std::string alternative_text;  // the title and the descriptions of pictures
    std::string extra_text;        // for Outlook alone, in fields of forms, or made by a style
    // `text` without what is faint, far away or hidden from some readers; empty if that is little.
    std::string certain_text;
    std::vector<Link> links;
    std::vector<Link> written_links;  // addresses in the text that are not marked up
    std::vector<Link> hidden_links;
    std::vector<Link> empty_anchors;  // those of `links` in which there is nothing to click
    std::vector<std::string> traits;
    bool has_script = false;
    bool asks_for_password = false;
};

// `source` is valid UTF-8. Each list of links stops at `max_links`. Once the styles have taken
// `max_style_steps`, or more than the size of the page warrants, all further elements are hidden.
Page read_page(std::string_view source, std::size_t max_links, std::size_t max_style_steps);

// What a meta tag near the start gives as the charset, or nothing.
std::string_view charset_in_meta_tag(std::string_view source);

}  // namespace nearword::html
