#include "classifier/attachments/contents.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/encodings.hpp"

namespace nearword {
namespace {

std::string take_unfolded_line(std::string_view& source) {
    std::string line(take_line(source));
    while (source.starts_with(' ') || source.starts_with('\t')) line += take_line(source).substr(1);
    return line;
}

// The ':' that ends a name and its parameters, or line.size().
std::size_t start_of_value(std::string_view line) {
    bool quoted = false;
    std::size_t at = 0;
    for (; at < line.size() && (quoted || line[at] != ':'); ++at)
        quoted = quoted != (line[at] == '"');
    return at;
}

std::string without_backslashes(std::string_view value) {
    std::string text;
    for (std::size_t at = 0; at < value.size(); ++at) {
        const bool escapes = value[at] == '\\' && at + 1 < value.size();
        if (escapes) ++at;
        text += escapes && to_lower(value[at]) == 'n' ? '\n' : value[at];
    }
    return text;
}

// Of the parameter whose name ends in FILENAME; each program has its own.
std::string file_name_in(std::string_view parameters) {
    const std::size_t at = lowered(parameters).find("filename=");
    if (at == std::string::npos) return {};
    std::string_view rest = parameters.substr(at + 9);
    std::string name(take_until(rest, ';'));
    std::erase(name, '"');
    return name;
}

bool has_markup(std::string_view text) {
    return text.find("</") != std::string_view::npos || text.find("<br") != std::string_view::npos;
}

}  // namespace

Contents read_calendar(std::string_view source) {
    Contents contents;
    while (!source.empty()) {
        const std::string line = take_unfolded_line(source);
        const std::size_t colon = start_of_value(line);
        if (colon == line.size()) continue;
        std::string_view parameters = std::string_view(line).substr(0, colon);
        const std::string name = lowered(take_until(parameters, ';'));
        const std::string_view value = std::string_view(line).substr(colon + 1);
        const std::string lower_parameters = lowered(parameters);
        if (name == "attach" && lower_parameters.find("base64") != std::string::npos) {
            contents.files.push_back({file_name_in(parameters), decode_base64(value)});
        } else if (name == "x-alt-desc" || (name == "description" && has_markup(value))) {
            contents.page.append(without_backslashes(value)) += "<br>";
        } else if (name == "summary" || name == "description" || name == "location" ||
                   name == "comment" || name == "url" || name == "attach") {
            contents.text.append(without_backslashes(value)) += '\n';
        }
    }
    return contents;
}

}  // namespace nearword
