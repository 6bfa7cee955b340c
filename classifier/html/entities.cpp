#include "classifier/html/entities.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "classifier/text/ascii.hpp"
#include "classifier/text/charset.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t max_name_bytes = 32;
constexpr std::size_t max_bare_name_bytes = 6;  // of those that need no semicolon

struct Entity {
    char name[max_name_bytes + 1];  // in place, so that loading relocates nothing
    char32_t first;
    char32_t second = 0;
};

constexpr std::array<Entity, 2231> entities{{
#include "classifier/html/entities.inc"
}};

// A name's first eight bytes as a number that sorts as the name does.
constexpr std::uint64_t key_of(std::string_view name) {
    std::uint64_t key = 0;
    for (std::size_t at = 0; at < 8; ++at) key = key << 8 | (at < name.size() ? name[at] : 0);
    return key;
}

constexpr auto keys = [] {
    std::array<std::uint64_t, entities.size()> result{};
    for (std::size_t index = 0; index < result.size(); ++index) {
        result[index] = key_of({entities[index].name, 8});
    }
    return result;
}();

const Entity* find_entity(std::string_view name) {
    const std::uint64_t key = key_of(name);
    for (std::size_t index = std::ranges::lower_bound(keys, key) - keys.begin();
         index < keys.size() && keys[index] == key; ++index) {
        if (name == entities[index].name) return &entities[index];
    }
    return nullptr;
}

void append(std::string& text, char32_t character) {
    if (character <= ' ' || character == 0xA0) {
        text += ' ';
    } else if (character >= 0x80 && character < 0xA0) {
        static const auto windows_characters = [] {
            std::array<std::string, 0x20> result;
            char byte = '\x80';
            for (std::string& utf8 : result) utf8 = to_utf8(std::string(1, byte++), "windows-1252");
            return result;
        }();
        text += windows_characters[character - 0x80];
    } else {
        const bool valid = character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
        append_character(text, valid ? character : replacement_character);
    }
}

bool take_number(std::string_view& source, std::string& text) {
    const bool hexadecimal = source.size() > 1 && to_lower(source[1]) == 'x';
    const int base = hexadecimal ? 16 : 10;
    const std::size_t start = hexadecimal ? 2 : 1;
    std::size_t end = start;
    char32_t character = 0;
    for (; end < source.size(); ++end) {
        const int digit = hex_value(source[end]);
        if (digit < 0 || digit >= base) break;
        character = std::min<char32_t>(character * base + digit, 0x110000);
    }
    if (end == start) return false;
    source.remove_prefix(end + (source.substr(end).starts_with(';') ? 1 : 0));
    append(text, character);
    return true;
}

bool take_name(std::string_view& source, std::string& text, bool in_attribute) {
    std::size_t length = 0;
    while (length < std::min(source.size(), max_name_bytes) &&
           (is_letter(source[length]) || is_digit(source[length]))) {
        ++length;
    }
    const auto take = [&](std::size_t size) {
        const Entity* const entity = find_entity(source.substr(0, size));
        if (entity == nullptr) return false;
        append(text, entity->first);
        if (entity->second != 0) append(text, entity->second);
        source.remove_prefix(size);
        return true;
    };
    if (length < 2) return false;
    if (source.substr(length).starts_with(';') && take(length + 1)) return true;
    if (in_attribute) return !source.substr(length).starts_with('=') && take(length);
    for (length = std::min(length, max_bare_name_bytes); length >= 2; --length) {
        if (take(length)) return true;
    }
    return false;
}

void take_any(std::string_view& source, std::string& text, bool in_attribute) {
    source.remove_prefix(1);
    if (source.starts_with("nbsp;")) {  // most references in mail are this one
        source.remove_prefix(5);
        text += ' ';
    } else if (!(source.starts_with('#') ? take_number(source, text)
                                         : take_name(source, text, in_attribute))) {
        text += '&';
    }
}

}  // namespace

void take_reference(std::string_view& source, std::string& text) { take_any(source, text, false); }

std::string attribute_text(std::string_view value) {
    std::string text;
    for (std::size_t at = 0; (at = value.find('&')) != std::string_view::npos;) {
        text += value.substr(0, at);
        value.remove_prefix(at);
        take_any(value, text, true);
    }
    text += value;
    return text;
}

}  // namespace nearword::html
