#include "classifier/files/sealed_file.hpp"

#include <array>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "classifier/hashing/hash.hpp"

namespace nearword {
namespace {

static_assert(std::endian::native == std::endian::little, "sections are mapped as they are");

struct Preamble {
    std::array<char, 8> magic;
    std::uint32_t version;
    std::uint32_t section_count;
    std::uint64_t checksum;
};

constexpr std::size_t aligned(std::size_t offset) { return (offset + 63) / 64 * 64; }

}  // namespace

std::string seal(const FileFormat& format, const std::vector<std::string_view>& sections) {
    std::string bytes(sizeof(Preamble), '\0');
    for (const auto section : sections)
        bytes += bytes_of(std::array<std::uint64_t, 1>{section.size()});
    for (const auto section : sections) {
        bytes.resize(aligned(bytes.size()));
        bytes += section;
    }
    Preamble preamble{.version = format.version,
                      .section_count = static_cast<std::uint32_t>(sections.size()),
                      .checksum = hash_of(std::string_view(bytes).substr(sizeof(Preamble)))};
    format.magic.copy(preamble.magic.data(), preamble.magic.size());
    std::memcpy(bytes.data(), &preamble, sizeof preamble);
    return bytes;
}

SealedFile SealedFile::open(const FileFormat& format, const Path& path) {
    SealedFile file;
    file.name_ = path;
    file.mapped_ = MappedFile(path);
    file.bytes_ = file.mapped_.bytes();
    file.parse(format);
    return file;
}

SealedFile SealedFile::adopt(const FileFormat& format, std::string bytes) {
    SealedFile file;
    file.name_ = format.name;
    file.owned_ = std::move(bytes);
    file.bytes_ = file.owned_;
    file.parse(format);
    return file;
}

SealedFile SealedFile::view(const FileFormat& format, std::string_view bytes) {
    SealedFile file;
    file.name_ = format.name;
    file.bytes_ = bytes;
    file.parse(format);
    return file;
}

std::string_view SealedFile::section(std::size_t index) const {
    require(index < sections_.size(), "a section is missing");
    return sections_[index];
}

void SealedFile::require(bool condition, std::string_view otherwise) const {
    if (!condition) throw Failure(Exit::bad_data, fmt::format("{}: {}", name_, otherwise));
}

void SealedFile::parse(const FileFormat& format) {
    const std::string_view all = bytes();
    require(all.size() >= sizeof(Preamble) && all.starts_with(format.magic),
            fmt::format("not a nearword {}", format.name));
    Preamble preamble{};
    std::memcpy(&preamble, all.data(), sizeof preamble);
    version_ = preamble.version;
    require(version_ >= format.oldest_version && version_ <= format.version,
            fmt::format("{} format {}, but this release reads format {}", format.name,
                        preamble.version, format.version));
    checksum_ = preamble.checksum;
    require(hash_of(all.substr(sizeof preamble)) == checksum_,
            "truncated or corrupt (the checksum does not match)");

    std::size_t offset = sizeof preamble + sizeof(std::uint64_t) * preamble.section_count;
    require(offset <= all.size(), "truncated");
    for (std::size_t index = 0; index < preamble.section_count; ++index) {
        std::uint64_t size = 0;
        std::memcpy(&size, all.data() + sizeof preamble + index * sizeof size, sizeof size);
        offset = aligned(offset);
        require(offset <= all.size() && size <= all.size() - offset, "truncated");
        sections_.push_back(all.substr(offset, size));
        offset += size;
    }
}

}  // namespace nearword
