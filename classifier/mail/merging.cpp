#include "classifier/mail/merging.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace nearword {

void start_paragraph(std::string& text) {
    if (!text.empty() && text.back() != '\n') text += '\n';
}

void append_paragraph(std::string& text, std::string&& more) {
    if (text.empty()) {
        text = std::move(more);
    } else if (!more.empty()) {
        if (text.ends_with(' ')) text.pop_back();
        start_paragraph(text);
        text += more;
    }
}

void append_links(std::vector<Link>& links, std::vector<Link>& more, std::size_t max_links) {
    more.resize(std::min(more.size(), max_links - std::min(max_links, links.size())));
    if (links.empty()) return links.swap(more);
    std::ranges::move(more, std::back_inserter(links));
}

void add_page(html::Page& page, Message& message) {
    append_paragraph(message.text, std::move(page.text));
    append_paragraph(message.hidden_text, std::move(page.hidden_text));
    append_paragraph(message.alternative_text, std::move(page.alternative_text));
    append_links(message.links, page.links, SIZE_MAX);
    std::ranges::move(page.traits, std::back_inserter(message.traits));
}

void add_extras_of_page(html::Page& page, Message& message) {
    append_paragraph(message.hidden_text, std::move(page.extra_text));
    append_paragraph(message.certain_text, std::move(page.certain_text));
    append_links(message.links, page.written_links, SIZE_MAX);
    append_links(message.hidden_links, page.hidden_links, SIZE_MAX);
}

}  // namespace nearword
