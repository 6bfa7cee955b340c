// Reading, mapping and atomically replacing files. Every function throws Failure.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nearword {

using Path = std::filesystem::path;

class FileDescriptor {
public:
    explicit FileDescriptor(int number = -1) : number_(number) {}
    FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileDescriptor();

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

FileDescriptor open_for_reading(const Path& path);

// `name` is for error messages.
std::string read_all(int descriptor, const std::string& name);
void write_all(int descriptor, std::string_view bytes, const std::string& name);

std::string read_file(const Path& path);

// After a crash at any point, `path` holds its old content or the whole of the new.
void replace_file(const Path& path, std::string_view bytes, unsigned mode = 0600);

// Makes its entries outlive a power cut.
void sync_folder(const Path& folder);

// Empty if there is no such folder, or if it is closed to us.
std::vector<Path> files_in(const Path& folder);

// Like replace_file(), for a symbolic link.
void replace_link(const Path& path, const Path& target);

class MappedFile {
public:
    MappedFile() = default;
    explicit MappedFile(const Path& path) : MappedFile(open_for_reading(path), path) {}
    MappedFile(const FileDescriptor& file, const Path& path);
    MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
    MappedFile& operator=(MappedFile&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~MappedFile();

    [[nodiscard]] std::string_view bytes() const { return bytes_; }

private:
    std::string_view bytes_;
};

}  // namespace nearword
