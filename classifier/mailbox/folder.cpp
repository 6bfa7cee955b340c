#include "classifier/mailbox/folder.hpp"

#include <algorithm>
#include <tuple>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/files/privilege.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

using Type = Folder::Entry::Type;

Type type_of(int directory, const dirent& entry) {
    mode_t mode = DTTOIF(entry.d_type);
    if (entry.d_type == DT_UNKNOWN) {
        const auto status = status_of_input_at(directory, entry.d_name, O_NOFOLLOW);
        if (status) mode = status->st_mode;
    }
    if (S_ISREG(mode)) return Type::file;
    if (S_ISDIR(mode)) return Type::folder;
    return S_ISLNK(mode) ? Type::link : Type::other;
}

auto sort_key(const Folder::Entry& entry) {
    const bool number = std::ranges::all_of(entry.name, is_digit);
    return std::tuple(!number, number ? entry.name.size() : 0, std::string_view(entry.name));
}

}  // namespace

Folder::Folder(FileDescriptor directory, std::string path)
    : directory_(std::move(directory)), path_(std::move(path)) {
    const InputAccess access;
    const auto close_listing = [](DIR* listing) { closedir(listing); };
    const std::unique_ptr<DIR, decltype(close_listing)> listing(fdopendir(dup(descriptor())));
    if (!listing) throw system_failure(Exit::io, path_);
    for (;;) {
        errno = 0;
        const dirent* entry = readdir(listing.get());
        if (entry == nullptr && errno != 0) throw system_failure(Exit::io, path_);
        if (entry == nullptr) break;
        std::string name = entry->d_name;
        if (name == "." || name == "..") continue;
        entries_.push_back({std::move(name), type_of(descriptor(), *entry)});
    }
    std::ranges::sort(entries_, {}, sort_key);
}

std::shared_ptr<const Folder> Folder::subfolder(const std::string& name) const {
    FileDescriptor directory = open_input_at(descriptor(), name.c_str(), O_DIRECTORY | O_NOFOLLOW);
    if (!directory) throw system_failure(Exit::no_input, path_of(name));
    return std::make_shared<const Folder>(std::move(directory), path_of(name));
}

std::string Folder::path_of(const std::string& name) const {
    return path_.ends_with('/') ? path_ + name : path_ + '/' + name;
}

bool Folder::has(std::string_view name, Type type) const {
    return std::ranges::any_of(
        entries_, [&](const Entry& entry) { return entry.type == type && entry.name == name; });
}

bool Folder::is_maildir() const {
    // Copying may have dropped the empty ones; but a plain folder may hold one called "new" too.
    const bool has_files = std::ranges::count(entries_, Type::file, &Entry::type) > 0;
    return has("cur", Type::folder) ||
           (has("new", Type::folder) && (has("tmp", Type::folder) || !has_files));
}

}  // namespace nearword
