#include "classifier/text/charset.hpp"

#include <array>
#include <map>
#include <utility>

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

// Labels that browsers read as a wider charset, or that ICU lacks (the WHATWG Encoding Standard).
constexpr auto wider_charsets = std::to_array<std::pair<const char*, const char*>>({
    {"iso-8859-1", "windows-1252"},
    {"iso-8859-9", "windows-1254"},
    {"iso-8859-8-i", "iso-8859-8"},
    {"iso-8859-11", "windows-874"},
    {"tis-620", "windows-874"},
    {"gb2312", "gb18030"},
    {"gb_2312-80", "gb18030"},
    {"gbk", "gb18030"},
    {"x-gbk", "gb18030"},
    {"big5", "big5-hkscs"},
    {"cp949", "windows-949"},
    {"euc-kr", "windows-949"},
    {"ks_c_5601-1987", "windows-949"},
    {"iso-2022-jp", "iso-2022-jp-2"},
    {"utf-16", "utf-16le"},
    {"unicode", "utf-16le"},
    {"ucs-2", "utf-16le"},
    {"iso-10646-ucs-2", "utf-16le"},
    {"csunicode", "utf-16le"},
    {"unicodefeff", "utf-16le"},
    {"unicodefffe", "utf-16be"},
    {"us-ascii", ""},
    {"csiso88596e", "iso-8859-6"},
    {"csiso88596i", "iso-8859-6"},
    {"csiso88598e", "iso-8859-8"},
    {"csiso88598i", "iso-8859-8"},
    {"visual", "iso-8859-8"},
    {"logical", "iso-8859-8"},
    {"koi", "koi8-r"},
    {"koi8-ru", "koi8-u"},
    {"dos-874", "windows-874"},
    {"x-mac-ukrainian", "x-mac-cyrillic"},
    {"chinese", "gb18030"},
    {"csiso58gb231280", "gb18030"},
    {"iso-ir-58", "gb18030"},
    {"cn-big5", "big5-hkscs"},
});

const char* widened(const char* label) {
    UErrorCode status = U_ZERO_ERROR;
    const char* const standard = ucnv_getStandardName(label, "MIME", &status);
    for (const auto& [narrow, wide] : wider_charsets) {
        if (ucnv_compareNames(narrow, label) == 0) return wide;
        if (standard != nullptr && ucnv_compareNames(narrow, standard) == 0) return wide;
    }
    return label;
}

std::string_view convert(std::string_view bytes, UConverter* converter, std::string& storage) {
    const auto attempt = [&](std::size_t room) {
        storage.resize(room);
        UErrorCode status = U_ZERO_ERROR;
        return static_cast<std::size_t>(
            ucnv_toAlgorithmic(UCNV_UTF8, converter, storage.data(), static_cast<int>(room),
                               bytes.data(), static_cast<int>(bytes.size()), &status));
    };
    const std::size_t length = attempt(bytes.size() * 3);  // enough for all but a few charsets
    storage.resize(length <= storage.size() ? length : attempt(length));
    return storage;
}

bool has_wide_units(const UConverter* converter) {
    if (converter == nullptr) return false;
    const UConverterType type = ucnv_getType(converter);
    return type == UCNV_UTF16_LittleEndian || type == UCNV_UTF16_BigEndian;
}

// ICU also knows charsets that no client honours, such as EBCDIC. They would garble what is read.
icu::LocalUConverterPointer open_converter(const std::string& label) {
    const char* const name = widened(label.c_str());
    if (*name == '\0' || label.find_first_of(",/") != std::string::npos)
        return icu::LocalUConverterPointer();
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUConverterPointer converter(ucnv_open(name, &status));
    if (converter.isNull() != 0 || has_wide_units(converter.getAlias())) return converter;
    constexpr std::string_view probe = "Az+09 <.>";
    std::string storage;
    if (convert(probe, converter.getAlias(), storage) != probe) converter.adoptInstead(nullptr);
    return converter;
}

// Null for a label that declares nothing.
UConverter* converter_for(std::string_view label) {
    constexpr std::size_t max_cached = 32;
    thread_local std::map<std::string, icu::LocalUConverterPointer, std::less<>> cache;
    if (label.empty()) return nullptr;
    auto found = cache.find(label);
    if (found == cache.end()) {
        if (cache.size() == max_cached) cache.clear();
        found = cache.emplace(label, open_converter(std::string(label))).first;
    }
    return found->second.getAlias();
}

// ESC starts a shift in ISO 2022, and NUL gives UTF-16 away.
bool is_plain_ascii(std::string_view bytes) {
    return find_where(bytes, 0, [](Bytes here, Bytes) {
               return (here > 0x7F) | (here == 0x1B) | (here == 0);
           }) == bytes.size();
}

// The one charset of the browsers' list that ICU lacks.
std::string from_latin10(std::string_view bytes) {
    constexpr std::u16string_view upper_part =
        u"\u00A0ĄąŁ€„Š§š©Ș«Ź\u00ADźŻ°±ČłŽ”¶·žčș»ŒœŸżÀÁÂĂÄĆÆÇÈÉÊËÌÍÎÏ"
        u"ĐŃÒÓÔŐÖŚŰÙÚÛÜĘȚßàáâăäćæçèéêëìíîïđńòóôőöśűùúûüęțÿ";
    std::string text;
    for (const unsigned char byte : bytes)
        append_character(text, byte < 0xA0 ? byte : upper_part[byte - 0xA0]);
    return text;
}

// As in a browser, a byte order mark overrules the label.
std::string_view take_byte_order_mark(std::string_view& bytes, std::string_view label) {
    using Mark = std::pair<std::string_view, std::string_view>;
    for (const auto& [mark, charset] : {Mark{"\xEF\xBB\xBF", "utf-8"}, Mark{"\xFF\xFE", "utf-16le"},
                                        Mark{"\xFE\xFF", "utf-16be"}}) {
        if (!bytes.starts_with(mark)) continue;
        bytes.remove_prefix(mark.size());
        return charset;
    }
    return label;
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    for (std::size_t at = 0; at < text.size();) {
        if (U8_IS_SINGLE(bytes[at])) {
            at = find_where(text, at, [](Bytes here, Bytes) { return here > 0x7F; });
            continue;
        }
        UChar32 character = 0;
        U8_NEXT(bytes, at, text.size(), character);
        if (character < 0) return false;
    }
    return true;
}

bool is_utf16(std::string_view label) { return has_wide_units(converter_for(label)); }

std::string_view to_utf8(std::string_view bytes, std::string_view label, std::string& storage) {
    if (is_plain_ascii(bytes) && !starts_ignoring_case(label, "utf-16")) return bytes;
    label = take_byte_order_mark(bytes, label);
    const bool declares_utf8 = equal_ignoring_case(label, "utf-8");
    if (declares_utf8 && is_valid_utf8(bytes)) return bytes;
    if (equal_ignoring_case(label, "iso-8859-16")) return storage = from_latin10(bytes);
    UConverter* converter = converter_for(label);
    if (converter == nullptr) {
        if (is_valid_utf8(bytes)) return bytes;
        converter = converter_for("windows-1252");
    }
    return convert(bytes, converter, storage);
}

}  // namespace nearword
