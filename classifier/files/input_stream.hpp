// Reads a file or a pipe piece by piece, unpacking gzip, bzip2, xz, zstd and lz4, which it knows by
// their first bytes. Errors throw Failure: Exit::bad_data for damaged or truncated packing.
#pragma once

#include <memory>
#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

class InputStream {
public:
    // `name` is for error messages.
    InputStream(FileDescriptor file, std::string name);
    InputStream(const InputStream&) = delete;
    InputStream& operator=(const InputStream&) = delete;
    ~InputStream();

    // Appends about `wanted` bytes, or fewer; false at the end, when it has appended none.
    bool read_more(std::string& bytes, std::size_t wanted);

    // Of the file itself, packed or not.
    [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }
    // Whether all of an unpacked file of this size has been handed out, which spares a last read.
    [[nodiscard]] bool read_plainly(std::size_t size) const {
        return !unpacker_ && bytes_read_ == size;
    }

private:
    class Unpacker;

    bool read_raw(std::string& bytes, std::size_t wanted);

    FileDescriptor file_;
    std::string name_;
    std::size_t bytes_read_ = 0;
    std::unique_ptr<Unpacker> unpacker_;
};

}  // namespace nearword
