#include "daemon/json_text.hpp"

#include <algorithm>
#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };

void append_special(std::string& json, char32_t character) {
    std::string text;
    append_character(text, character);
    if (character == '"' || character == '\\') {
        json += '\\' + text;
    } else if (character == '\n') {
        json += "\\n";
    } else if (printable(text) != text) {
        json += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
    } else {
        json += text;
    }
}

void append_value(std::string& json, const boost::json::value& value) {
    const char* separator = "";
    if (const auto* object = value.if_object()) {
        json += '{';
        for (const auto& member : *object) {
            append_json_string(json += std::exchange(separator, ","), member.key());
            append_value(json += ':', member.value());
        }
        json += '}';
    } else if (const auto* array = value.if_array()) {
        json += '[';
        for (const auto& item : *array) append_value(json += std::exchange(separator, ","), item);
        json += ']';
    } else if (const auto* text = value.if_string()) {
        append_json_string(json, *text);
    } else if (const auto* number = value.if_double()) {
        json += std::isfinite(*number) ? fmt::format("{}", *number) : "null";
    } else {
        json += boost::json::serialize(value);
    }
}

}  // namespace

std::string json_text(const boost::json::value& value) {
    std::string json;
    append_value(json, value);
    return json;
}

void append_json_string(std::string& json, std::string_view bytes) {
    json += '"';
    while (!bytes.empty()) {
        const std::size_t plain = std::ranges::find_if_not(bytes, is_plain) - bytes.begin();
        json += bytes.substr(0, plain);
        bytes.remove_prefix(plain);
        if (!bytes.empty()) append_special(json, take_character(bytes));
    }
    json += '"';
}

}  // namespace nearword
