// What holds for a whole page wherever it stands, found before the text is read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classifier/css/declarations.hpp"
#include "classifier/css/media.hpp"

namespace nearword::html {

struct Survey {
    struct Sheet {
        std::string_view source;
        css::Reach reach;
    };

    css::Mode mode = css::Mode::quirks;
    std::vector<Sheet> sheets;
    // A browser gathers the attributes of every such start tag in one element.
    std::string html_tag = "<html";
    std::string body_tag = "<body";
};

Survey survey_of(std::string_view source);

}  // namespace nearword::html
