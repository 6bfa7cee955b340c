#include <array>

#include "classifier/attachments/byte_reader.hpp"
#include "classifier/attachments/contents.hpp"
#include "classifier/text/charset.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_tnef_files = 200;

// The low halves of TNEF's attributes, and the ids of MAPI's properties.
enum : std::uint16_t {
    body_attribute = 0x800C,
    file_data_attribute = 0x800F,
    file_title_attribute = 0x8010,
    next_file_attribute = 0x9002,
    message_properties_attribute = 0x9003,
    file_properties_attribute = 0x9005,
    code_page_attribute = 0x9007,
    body_property = 0x1000,
    rtf_property = 0x1009,
    html_property = 0x1013,
    file_data_property = 0x3701,
    file_name_property = 0x3707,
    internet_code_page_property = 0x3FDE,
    first_named_property = 0x8000,
};

constexpr std::uint32_t unicode_type = 0x1F;
constexpr std::uint32_t list_flag = 0x1000;

// 0 for a type whose values carry their own size.
std::size_t size_of_type(std::uint32_t type) {
    if (type == 0x0D || type == 0x1E || type == unicode_type || type == 0x102) return 0;
    if (type == 0x48) return 16;
    return (type >= 5 && type <= 7) || type == 0x14 || type == 0x40 ? 8 : 4;
}

std::string_view take_padded(ByteReader& reader) {
    const std::size_t size = reader.number(4);
    const std::string_view value = reader.take(size);
    reader.take((4 - size % 4) % 4);
    return value;
}

// MS-OXRTFCP: LZ77 over a window that starts out filled with common RTF.
std::string decompressed_rtf(std::string_view bytes, std::size_t max_bytes) {
    constexpr std::string_view primer =
        "{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern "
        "\\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0"
        "\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";
    static_assert(primer.size() == 207);
    ByteReader reader(bytes);
    const bool is_compressed = reader.take(16).find("LZFu") == 8;
    if (!is_compressed) return std::string(reader.take(max_bytes));

    std::array<char, 4096> window{};
    primer.copy(window.data(), primer.size());
    std::string rtf;
    const auto position = [&] { return (primer.size() + rtf.size()) % window.size(); };
    const auto add = [&](char byte) {
        window[position()] = byte;
        rtf += byte;
    };
    for (std::uint32_t flags = 1; !reader.at_end() && rtf.size() < max_bytes; flags >>= 1) {
        if (flags == 1) flags = reader.number(1) | 0x100;
        const std::uint32_t first = reader.number(1);
        if ((flags & 1) == 0) {
            add(static_cast<char>(first));
            continue;
        }
        const std::uint32_t reference = first << 8 | reader.number(1);
        const std::size_t from = reference >> 4;
        if (from == position()) break;
        for (std::size_t step = 0; step < (reference & 15) + 2; ++step)
            add(window[(from + step) % window.size()]);
    }
    return rtf;
}

class TnefReader {
public:
    Contents read(std::string_view bytes, std::size_t max_text_bytes) {
        ByteReader reader(bytes);
        reader.take(6);  // the signature and a key
        while (!reader.at_end()) {
            reader.take(1);  // whether it is of the message or of a file
            const std::uint32_t id = reader.number(4) & 0xFFFF;
            const std::string_view value = reader.take(reader.number(4));
            reader.take(2);  // a checksum
            read_attribute(id, value);
        }
        if (!html_.empty())
            return {.page = to_utf8(html_.substr(0, max_text_bytes), html_charset_),
                    .files = std::move(files_)};
        Contents contents = rtf_.empty() ? Contents{std::move(body_)}
                                         : read_rtf(decompressed_rtf(rtf_, max_text_bytes));
        contents.files = std::move(files_);
        return contents;
    }

private:
    static std::string charset_of(std::string_view code_page) {
        return "windows-" + std::to_string(ByteReader(code_page).number(4));
    }

    [[nodiscard]] std::string text_of(std::string_view value, std::uint32_t type = 0) const {
        std::string text = to_utf8(value, type == unicode_type ? "utf-16le" : charset_);
        text.resize(std::min(text.size(), text.find('\0')));
        return text;
    }

    InnerFile& file() { return files_.empty() ? files_.emplace_back() : files_.back(); }

    void read_attribute(std::uint32_t id, std::string_view value) {
        if (id == code_page_attribute && charset_.empty()) charset_ = charset_of(value);
        if (id == body_attribute) body_ = text_of(value);
        if (id == next_file_attribute && files_.size() < max_tnef_files) files_.emplace_back();
        if (id == file_title_attribute && file().name.empty()) file().name = text_of(value);
        if (id == file_data_attribute) file().bytes = value;
        if (id == message_properties_attribute || id == file_properties_attribute)
            read_properties(ByteReader(value));
    }

    void read_properties(ByteReader reader) {
        reader.take(4);  // their count
        while (!reader.at_end()) {
            const std::uint32_t type = reader.number(2);
            const std::uint32_t id = reader.number(2);
            if (id >= first_named_property) {
                reader.take(16);
                reader.number(4) == 0 ? reader.take(4) : take_padded(reader);
            }
            const std::size_t size = size_of_type(type & ~list_flag);
            std::size_t values = size == 0 || (type & list_flag) != 0 ? reader.number(4) : 1;
            for (; values > 0 && !reader.at_end(); --values) {
                read_property(id, type, size == 0 ? take_padded(reader) : reader.take(size));
            }
        }
    }

    void read_property(std::uint32_t id, std::uint32_t type, std::string_view value) {
        if (id == body_property) body_ = text_of(value, type);
        if (id == rtf_property) rtf_ = value;
        if (id == html_property) html_ = value;
        if (id == html_property && type == unicode_type) html_charset_ = "utf-16le";
        if (id == internet_code_page_property && html_charset_.empty())
            html_charset_ = charset_of(value);
        if (id == file_name_property) file().name = text_of(value, type);
        if (id == file_data_property) file().bytes = value;
    }

    std::string charset_;
    std::string html_charset_;
    std::string body_;
    std::string_view rtf_;
    std::string_view html_;
    std::vector<InnerFile> files_;
};

}  // namespace

Contents read_tnef(std::string_view bytes, std::size_t max_text_bytes) {
    return TnefReader().read(bytes, max_text_bytes);
}

}  // namespace nearword
