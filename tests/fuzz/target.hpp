// Include this once in a fuzz target, and define fuzz(). A finding is a crash, a sanitizer's
// report, an uncaught exception or a failed require().
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {

void fuzz(std::string_view input);

inline void require(bool holds, const char* claim) {
    if (holds) return;
    std::fprintf(stderr, "not true: %s\n", claim);
    std::abort();
}

// Removes and returns the first byte; 0 if there is none.
inline unsigned take_byte(std::string_view& input) {
    if (input.empty()) return 0;
    const auto byte = static_cast<unsigned char>(input.front());
    input.remove_prefix(1);
    return byte;
}

inline FileDescriptor file_holding(std::string_view bytes) {
    FileDescriptor file(memfd_create("input", 0));
    write_all(file.get(), bytes, "input");
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

// A reader of files may refuse one, but only with a Failure.
template <class Read>
void read_or_refuse(Read read) {
    try {
        read();
    } catch (const Failure& failure) {
        require(failure.exit() != Exit::our_bug, "a bad file is not called our bug");
    }
}

}  // namespace nearword

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    nearword::fuzz({data, size});
    return 0;
}
