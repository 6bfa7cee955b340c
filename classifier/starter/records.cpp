#include "classifier/starter/records.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {

std::string_view embedded_starter_records();

namespace starter {
namespace {

constexpr std::array<std::string_view, 8> field_names{"From", "Subject", "Reply-To", "Signed-By",
                                                      "Bulk", "List",    "Reply",    "Attach"};

[[noreturn]] void refuse(std::string_view line, std::string_view cause) {
    throw Failure(Exit::bad_data, fmt::format("starter corpus: \"{}\": {}", line, cause));
}

Record read_record(std::string_view text) {
    const std::string_view first = take_line(text);
    std::string_view words = first;
    const bool is_marked = take_until(words, ' ') == "===";
    const auto label = parse_label(take_until(words, ' '));
    const std::string_view kind = take_until(words, ' ');
    const std::string_view language = take_until(words, ' ');
    if (!is_marked || !label || (words != "html" && words != "plain")) {
        refuse(first, "a record starts with === LABEL KIND LANGUAGE LAYOUT");
    }
    Record record{*label, kind, language, words == "html"};
    for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
        std::string_view value = line;
        const std::string_view name = take_until(value, ':');
        if (std::ranges::count(field_names, name) == 0) refuse(line, "no such field");
        record.fields[name] = trimmed(value);
    }
    if (record.field("From").empty()) refuse(first, "it has no From");
    record.body = trimmed(text);
    return record;
}

}  // namespace

std::string_view Record::field(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::string_view() : found->second;
}

std::vector<Record> read_records(std::string_view source) {
    std::vector<Record> records;
    while (!(source = trimmed(source)).empty()) {
        const std::string_view text = source.substr(0, source.find("\n=== "));
        records.push_back(read_record(text));
        source.remove_prefix(text.size());
    }
    return records;
}

std::vector<Record> shipped_records() { return read_records(embedded_starter_records()); }

}  // namespace starter
}  // namespace nearword
