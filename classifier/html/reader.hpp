// HTML to visible text, hidden text and links, in linear time.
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
    std::vector<Link> links;
    std::vector<std::string> traits;
};

// `source` is valid UTF-8.
Page read_page(std::string_view source, std::size_t max_links);

}  // namespace nearword::html
