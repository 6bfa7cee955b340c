#pragma once

#include <array>
#include <cstdint>

#include <sys/stat.h>

#include "classifier/support/hash.hpp"
#include "classifier/support/sealed_file.hpp"

namespace nearword {

// Changes whenever the file is written or replaced: unlike mtime, ctime cannot be set back.
inline std::uint64_t stamp_of(const struct stat& status) {
    const std::array<std::int64_t, 5> marks{
        static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
        status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_of(bytes_of(marks));
}

}  // namespace nearword
