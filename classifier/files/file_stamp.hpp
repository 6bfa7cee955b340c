#pragma once

#include <array>
#include <cstdint>

#include <sys/stat.h>

#include "classifier/files/files.hpp"
#include "classifier/files/sealed_file.hpp"
#include "classifier/hashing/hash.hpp"

namespace nearword {

// Changes whenever the file is written or replaced: unlike mtime, ctime cannot be set back.
inline std::uint64_t stamp_of(const struct stat& status) {
    const std::array<std::int64_t, 5> marks{
        static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
        status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_of(bytes_of(marks));
}

inline constexpr std::uint64_t no_file_stamp = 0;

// Of a link's target, or of the link itself if that leads nowhere.
inline std::uint64_t stamp_at(const Path& path) {
    struct stat status {};
    const bool found = stat(path.c_str(), &status) == 0 || lstat(path.c_str(), &status) == 0;
    return found ? stamp_of(status) : no_file_stamp;
}

}  // namespace nearword
