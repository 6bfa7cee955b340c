// The source of the starter corpus, in the format that starter/README.md describes.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "classifier/mail/label.hpp"

namespace nearword::starter {

// Views of the source.
struct Record {
    Label label;
    std::string_view kind;
    std::string_view language;
    bool is_html;
    std::map<std::string_view, std::string_view> fields;
    std::string_view body;

    // Empty if it is absent.
    [[nodiscard]] std::string_view field(std::string_view name) const;
};

// Throws Failure, quoting the line, for a record that breaks the format.
std::vector<Record> read_records(std::string_view source);

// Those of starter/mail, which the build compiles in.
std::vector<Record> shipped_records();

}  // namespace nearword::starter
