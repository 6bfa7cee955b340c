// OpenSSL would parse every certificate first, at a cost that the sender chooses, and would refuse
// the start of a file that is too large to read whole.
#include "classifier/attachments/byte_reader.hpp"
#include "classifier/attachments/contents.hpp"

namespace nearword {
namespace {

constexpr std::uint32_t octet_string = 0x04;
constexpr std::uint32_t constructed = 0x20;
constexpr std::uint32_t explicit_content = 0xA0;
constexpr std::size_t indefinite = SIZE_MAX;

struct BerHeader {
    std::uint32_t tag;
    std::size_t size;
};

BerHeader take_ber_header(ByteReader& reader) {
    BerHeader header{reader.number(1), reader.number(1)};
    if (header.size < 0x80) return header;
    const std::string_view digits = reader.take(header.size & 0x7F);
    header.size = digits.empty() ? indefinite : 0;
    for (const char digit : digits)
        header.size = header.size << 8 | static_cast<unsigned char>(digit);
    return header;
}

void skip_value(ByteReader& reader) {
    std::size_t open = 0;
    do {
        const auto [tag, size] = take_ber_header(reader);
        if (size == indefinite) {
            ++open;
        } else if (tag == 0 && open > 0) {
            --open;
        } else {
            reader.take(size);
        }
    } while (open > 0 && !reader.at_end());
}

}  // namespace

std::string signed_content(std::string_view bytes) {
    ByteReader reader(bytes);
    take_ber_header(reader);  // ContentInfo
    skip_value(reader);       // its type
    take_ber_header(reader);  // its content
    take_ber_header(reader);  // SignedData
    skip_value(reader);       // the version
    skip_value(reader);       // the digest algorithms
    ByteReader inner(reader.take(take_ber_header(reader).size));
    skip_value(inner);  // the type
    std::string content;
    if (take_ber_header(inner).tag != explicit_content) return content;
    // The content may come in pieces.
    for (BerHeader piece{};
         ((piece = take_ber_header(inner)).tag & ~constructed) == octet_string;) {
        if (piece.tag == octet_string) content += inner.take(piece.size);
    }
    return content;
}

}  // namespace nearword
