#include "classifier/mailbox/folder.hpp"

#include <algorithm>
#include <tuple>

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/support/ascii.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/support/privilege.hpp"

namespace nearword {
namespace {

using Type = Folder::Entry::Type;

Type type_of(int directory, const dirent& entry) {
    mode_t mode = DTTOIF(entry.d_type);
    struct stat status {};
    if (entry.d_type == DT_UNKNOWN &&
        fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        mode = status.st_mode;
    }
    if (S_ISREG(mode)) return Type::file;
    if (S_ISDIR(mode)) return Type::folder;
    return S_ISLNK(mode) ? Type::link : Type::other;
}

auto sort_key(const Folder::Entry& entry) {
    const bool number = std::ranges::all_of(entry.name, is_digit);
    return std::tuple(!number, number ? entry.name.size() : 0, std::string_view(entry.name));
}

std::vector<std::string> naming_parts(const Path& path) {
    std::vector<std::string> parts;
    for (const Path& part : path.relative_path()) {
        const std::string name = lowered(part.string());
        if (!name.empty() && name != "." && name != "maildir" && name != ".maildir" &&
            name != "mail") {
            parts.push_back(name);
        }
    }
    return parts;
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
    const InputAccess access;
    FileDescriptor directory(
        openat(descriptor(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!directory) throw system_failure(Exit::no_input, path_of(name));
    return std::make_shared<const Folder>(std::move(directory), path_of(name));
}

std::string Folder::path_of(const std::string& name) const {
    return path_.ends_with('/') ? path_ + name : path_ + '/' + name;
}

bool Folder::is_maildir() const {
    const auto has = [&](std::string_view name) {
        return std::ranges::any_of(entries_, [&](const Entry& entry) {
            return entry.type == Type::folder && entry.name == name;
        });
    };
    // Copying may have dropped the empty ones; but a plain folder may hold one called "new" too.
    const bool has_files = std::ranges::count(entries_, Type::file, &Entry::type) > 0;
    return has("cur") || (has("new") && (has("tmp") || !has_files));
}

std::string owner_of_maildir(const Folder& maildir, const Path& root) {
    const std::vector<std::string> parts =
        naming_parts(Path(maildir.path()).lexically_relative(root));
    if (parts.empty()) {
        const auto above = naming_parts(std::filesystem::absolute(root).lexically_normal());
        return above.empty() ? "mail" : above.back();
    }
    // An account is one person, however many Maildirs it makes in its home.
    struct stat status {};
    const passwd* account = getpwnam(parts.front().c_str());
    if (account != nullptr && fstat(maildir.descriptor(), &status) == 0 &&
        status.st_uid == account->pw_uid) {
        return parts.front();
    }
    const bool under_domain = parts.size() > 1 && parts.front().find('.') != std::string::npos;
    if (!under_domain || parts.back().find('@') != std::string::npos) return parts.back();
    return parts.back() + '@' + parts.front();
}

}  // namespace nearword
