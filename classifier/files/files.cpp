#include "classifier/files/files.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

std::size_t size_of(int descriptor, const std::string& name) {
    struct stat status {};
    if (fstat(descriptor, &status) != 0) throw system_failure(Exit::io, name);
    if (S_ISDIR(status.st_mode)) throw Failure(Exit::no_input, name + ": Is a directory");
    return static_cast<std::size_t>(status.st_size);
}

}  // namespace

FileDescriptor::~FileDescriptor() {
    if (number_ >= 0) close(number_);
}

FileDescriptor open_for_reading(const Path& path) {
    FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw system_failure(Exit::no_input, path);
    return file;
}

std::string read_all(int descriptor, const std::string& name) {
    std::string bytes(size_of(descriptor, name) + 1, '\0');  // the spare byte shows the end
    for (std::size_t filled = 0;;) {
        if (filled == bytes.size()) bytes.resize(2 * filled + 4096);
        const ssize_t count = read(descriptor, bytes.data() + filled, bytes.size() - filled);
        if (count < 0 && errno != EINTR) throw system_failure(Exit::io, name);
        if (count > 0) filled += static_cast<std::size_t>(count);
        if (count == 0) {
            bytes.resize(filled);
            return bytes;
        }
    }
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw system_failure(Exit::io, name);
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

std::string read_file(const Path& path) { return read_all(open_for_reading(path).get(), path); }

void replace_file(const Path& path, std::string_view bytes, unsigned mode) {
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    std::string draft = folder / ("." + path.filename().string() + ".XXXXXX");
    const FileDescriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file) throw system_failure(Exit::cannot_create, path);
    try {
        write_all(file.get(), bytes, path);
        if (fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
            rename(draft.c_str(), path.c_str()) != 0) {
            throw system_failure(Exit::io, path);
        }
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
    sync_folder(folder);
}

void sync_folder(const Path& folder) {
    if (fsync(open_for_reading(folder).get()) != 0) throw system_failure(Exit::io, folder);
}

std::vector<Path> files_in(const Path& folder) {
    std::error_code none;
    return {std::filesystem::directory_iterator(folder, none),
            std::filesystem::directory_iterator()};
}

void replace_link(const Path& path, const Path& target) {
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    const Path draft = folder / ("." + path.filename().string() + "." + std::to_string(getpid()));
    unlink(draft.c_str());
    if (symlink(target.c_str(), draft.c_str()) != 0 || rename(draft.c_str(), path.c_str()) != 0 ||
        fsync(open_for_reading(folder).get()) != 0) {
        throw system_failure(Exit::io, path);
    }
}

MappedFile::MappedFile(const FileDescriptor& file, const Path& path) {
    const std::size_t size = size_of(file.get(), path);
    if (size == 0) return;
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED) throw system_failure(Exit::io, path);
    bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace nearword
