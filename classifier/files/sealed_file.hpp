// The container of models and vector tables: immutable, versioned, checksummed, memory-mapped.
//
// Little-endian layout: magic (8 bytes), format version (u32), section count (u32), checksum (u64,
// XXH3 of all that follows), each section's size (u64), then the sections, each aligned to 64.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {

struct FileFormat {
    std::string_view magic;  // 8 bytes
    std::uint32_t version;
    std::string_view name;                   // for messages: "model"
    std::uint32_t oldest_version = version;  // that its reader converts
};

template <class Values>
std::string_view bytes_of(const Values& values) {
    return {reinterpret_cast<const char*>(std::data(values)),
            std::size(values) * sizeof(*std::data(values))};
}

std::string seal(const FileFormat& format, const std::vector<std::string_view>& sections);

// Refuses another kind of file, another version, truncation and corruption with Exit::bad_data.
// Views into it stay valid when it is moved.
class SealedFile {
public:
    static SealedFile open(const FileFormat& format, const Path& path);
    static SealedFile adopt(const FileFormat& format, std::string bytes);
    static SealedFile view(const FileFormat& format, std::string_view bytes);  // that outlive it

    [[nodiscard]] std::string_view bytes() const { return bytes_; }
    [[nodiscard]] std::uint32_t version() const { return version_; }
    [[nodiscard]] std::uint64_t checksum() const { return checksum_; }
    [[nodiscard]] std::string_view section(std::size_t index) const;

    template <class Value>
    [[nodiscard]] std::span<const Value> array(std::size_t index) const {
        const std::string_view raw = section(index);
        require(raw.size() % sizeof(Value) == 0, "a section has the wrong size");
        return {reinterpret_cast<const Value*>(raw.data()), raw.size() / sizeof(Value)};
    }

    // For a reader's own checks of the content.
    void require(bool condition, std::string_view otherwise) const;

private:
    void parse(const FileFormat& format);

    std::string name_;
    MappedFile mapped_;
    std::string owned_;
    std::string_view bytes_;
    std::uint32_t version_ = 0;
    std::uint64_t checksum_ = 0;
    std::vector<std::string_view> sections_;
};

}  // namespace nearword
