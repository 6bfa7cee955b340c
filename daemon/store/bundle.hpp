// Several files in one, for backups and exported models. It is written as a stream.
//
// The first line is "nearword KIND VERSION". Each member is a line "file|link SIZE XXH3 NAME" and
// then its bytes, or the link's target. The last line is "end".
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/files/files.hpp"

namespace nearword {

struct BundleMember {
    Path name;  // relative, and never upwards; so is a link's target
    std::string_view bytes;
    bool link = false;

    [[nodiscard]] bool stays_inside() const;
    void unpack_in(const Path& folder) const;
};

class BundleWriter {
public:
    // Creates the file, closed to other users and never over another, and then has `fill` add the
    // members. "-" is standard output. After a failure or a kill the file is gone.
    // Call it before any thread starts.
    static void write(const Path& path, std::string_view kind,
                      const std::function<void(BundleWriter&)>& fill);

    void add(const BundleMember& member);

private:
    explicit BundleWriter(Path path);
    void finish();

    Path path_;
    FileDescriptor file_;
};

class Bundle {
public:
    // Checks all of it. Throws Failure for another kind or version, truncation or damage.
    Bundle(const Path& path, std::string_view kind);

    [[nodiscard]] const std::vector<BundleMember>& members() const { return members_; }

    // Its bytes. Throws Failure if there is no such member.
    [[nodiscard]] std::string_view require(const Path& name) const;

private:
    MappedFile file_;
    std::vector<BundleMember> members_;
};

}  // namespace nearword
