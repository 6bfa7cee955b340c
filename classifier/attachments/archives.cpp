#define ZLIB_CONST
#include <cstring>

#include <zlib.h>

#include "classifier/attachments/byte_reader.hpp"
#include "classifier/attachments/contents.hpp"
#include "classifier/text/charset.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_zip_names = 10'000;

struct ZipRecord {
    std::string_view mark;
    std::size_t to_name_size;  // the bytes before that field, and between it and the name
    std::size_t to_name;
};

constexpr ZipRecord directory_entry{"PK\x01\x02", 28, 16};
constexpr ZipRecord file_header{"PK\x03\x04", 26, 2};

void add_names(std::string_view bytes, const ZipRecord& record, std::vector<InnerFile>& files) {
    while (files.size() < max_zip_names) {
        const void* const found =
            memmem(bytes.data(), bytes.size(), record.mark.data(), record.mark.size());
        if (found == nullptr) return;
        ByteReader reader({static_cast<const char*>(found), bytes.end()});
        reader.take(record.to_name_size);
        const std::size_t size = reader.number(2);
        reader.take(record.to_name);
        const std::string_view name = reader.take(size);
        if (!name.empty() && !name.ends_with('/')) files.push_back({to_utf8(name, "")});
        bytes = reader.take(bytes.size());
    }
}

}  // namespace

Contents read_zip_names(std::string_view bytes) {
    Contents contents;
    if (bytes.empty()) return contents;
    add_names(bytes, directory_entry, contents.files);
    if (contents.files.empty()) add_names(bytes, file_header, contents.files);
    return contents;
}

std::string gunzipped(std::string_view bytes, std::size_t max_bytes) {
    constexpr int gzip_window = MAX_WBITS + 16;
    constexpr std::size_t greatest_ratio = 1032;
    std::string inflated(std::min(max_bytes, bytes.size() * greatest_ratio), '\0');
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(inflated.data());
    stream.avail_out = inflated.size();
    if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
    inflate(&stream, Z_SYNC_FLUSH);  // what came before an error is kept
    inflated.resize(stream.total_out);
    inflateEnd(&stream);
    return inflated;
}

}  // namespace nearword
