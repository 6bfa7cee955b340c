#include "classifier/html/survey.hpp"

#include "classifier/css/syntax.hpp"
#include "classifier/html/entities.hpp"
#include "classifier/html/tokenizer.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {
namespace {

// Just past the start of the last tag that may matter. In most pages that is where the body begins.
std::size_t end_of_survey(std::string_view source) {
    std::size_t end = 0;
    for (std::size_t at = 0;; ++at) {
        at = find_where(source, at, [](Bytes here, Bytes next) {
            const Bytes lower = next | 0x20;
            return (here == '<') & ((lower == 's') | (lower == 'b') | (lower == 'h'));
        });
        if (at == source.size()) return end;
        const std::string_view name = source.substr(at + 1, 4);
        if (equal_ignoring_case(name, "styl") || equal_ignoring_case(name, "body") ||
            equal_ignoring_case(name, "html"))
            end = at + 1;
    }
}

css::Mode mode_of(std::string_view first_tag) {
    const std::string doctype = lowered(first_tag.substr(0, 200));
    const auto has = [&](std::string_view words) {
        return doctype.find(words) != std::string::npos;
    };
    const bool is_modern = !has("//dtd") || has("xhtml") || has("4.01//") || has("4.0//") ||
                           (has("4.01") && std::ranges::count(doctype, '"') >= 4);
    return has("html") && is_modern ? css::Mode::standard : css::Mode::quirks;
}

css::Mode mode_of_page(std::string_view source) {
    Tokenizer tokens(source);
    Token token = tokens.next();
    for (; token.kind == Token::Kind::comment ||
           (token.kind == Token::Kind::text && trimmed(token.text).empty());
         token = tokens.next()) {
        if (starts_ignoring_case(token.text, "<!doctype")) return mode_of(token.text);
    }
    return css::Mode::quirks;
}

css::Reach reach_of_sheet(std::string_view start_tag) {
    if (!css::is_any_of(Tokenizer::attribute(start_tag, "type").value_or(""), {"", "text/css"})) {
        return css::Reach::perhaps;
    }
    return css::reach_of_media(
        attribute_text(Tokenizer::attribute(start_tag, "media").value_or("")));
}

}  // namespace

Survey survey_of(std::string_view source) {
    Survey survey{.mode = mode_of_page(source)};
    const std::size_t end = end_of_survey(source);
    Tokenizer tokens(source);
    std::size_t templates = 0;
    for (Token token;
         tokens.position() < end && (token = tokens.next()).kind != Token::Kind::end;) {
        if (token.kind == Token::Kind::end_tag && token.tag == tag("template") && templates > 0)
            --templates;
        if (token.kind != Token::Kind::start_tag) continue;
        if (token.tag == tag("template")) ++templates;
        const std::string_view content =
            layout_of(token.tag) == Layout::raw_text ? tokens.take_raw_text(token.tag) : "";
        if (templates > 0) continue;
        if (token.tag == tag("style") && !content.empty())
            survey.sheets.push_back({content, reach_of_sheet(token.text)});
        if (token.tag == tag("html") || token.tag == tag("body")) {
            std::string& merged = token.tag == tag("html") ? survey.html_tag : survey.body_tag;
            merged.append(" ").append(token.text.substr(5, token.text.size() - 6));
        }
    }
    survey.html_tag += '>';
    survey.body_tag += '>';
    return survey;
}

}  // namespace nearword::html
