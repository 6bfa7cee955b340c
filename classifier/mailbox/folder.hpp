// An open directory. What lies in it is opened relative to it, so a link that is swapped in during
// a walk cannot lead out of the tree. Everything is opened as an input; see privilege.hpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "classifier/files/files.hpp"

namespace nearword {

class Folder {
public:
    struct Entry {
        enum class Type { file, folder, link, other };
        std::string name;
        Type type;
    };

    // These throw Failure.
    Folder(FileDescriptor directory, std::string path);
    [[nodiscard]] std::shared_ptr<const Folder> subfolder(const std::string& name) const;

    [[nodiscard]] int descriptor() const { return directory_.get(); }
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string path_of(const std::string& name) const;

    // Numbers in their order, as MH needs, and other names by their bytes.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] bool has(std::string_view name, Entry::Type type) const;
    [[nodiscard]] bool is_maildir() const;

private:
    FileDescriptor directory_;
    std::string path_;
    std::vector<Entry> entries_;
};

}  // namespace nearword
