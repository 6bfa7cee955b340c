// A TOML file as a flat list of keys and values. It keeps toml++ to one source file.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "daemon/config/value.hpp"

namespace nearword {

struct Place {
    Path file;
    std::size_t line = 0;

    [[nodiscard]] std::string text() const { return file.string() + ':' + std::to_string(line); }
    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the generated comparison with 0
    auto operator<=>(const Place&) const = default;
};

struct Mistake {
    Place place;
    std::string key;  // empty if the line has none
    std::string cause;
    std::string meant;         // the setting that an unknown key is most like
    bool spoils_file = false;  // nothing in the file could be read

    [[nodiscard]] std::string text() const {
        return place.text() + ": " + (key.empty() ? "" : key + ": ") + cause;
    }
};

struct Entry {
    Place place;
    Strings keys;  // outermost first, trimmed and in lower case
    Value value;
};

// Adds the file's entries, and its syntax errors. Throws Failure if it cannot be read.
void read_toml(const Path& file, std::vector<Entry>& entries, std::vector<Mistake>& mistakes);

}  // namespace nearword
