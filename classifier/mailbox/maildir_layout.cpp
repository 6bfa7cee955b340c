#include "classifier/mailbox/maildir_layout.hpp"

#include <algorithm>

#include <pwd.h>
#include <sys/stat.h>

#include "classifier/mailbox/folder_role.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

// With DIRNAME=, Dovecot puts a folder's `cur` one level further down.
bool holds_maildir(const Folder& parent, const Folder::Entry& entry, int levels_down) {
    if (entry.type != Folder::Entry::Type::folder) return false;
    try {
        const auto folder = parent.subfolder(entry.name);
        const auto one_down = [&](const Folder::Entry& below) {
            return holds_maildir(*folder, below, levels_down - 1);
        };
        return folder->is_maildir() ||
               (levels_down > 0 && std::ranges::any_of(folder->entries(), one_down));
    } catch (const Failure&) {
        return false;  // the walk reports it
    }
}

// Logins are in lower case, and never start with a dot.
bool is_mail_folder(const Folder& parent, const Folder::Entry& entry) {
    const std::string& name = entry.name;
    if (name.starts_with('.')) return !is_container_name(name) && holds_maildir(parent, entry, 0);
    const bool telling = name == "INBOX" ||
                         (!is_lower(name.front()) && role_of_folder(name) != FolderRole::ordinary);
    return telling && holds_maildir(parent, entry, 1);
}

std::vector<std::string> naming_parts(const Path& path) {
    std::vector<std::string> parts;
    for (const Path& part : path.relative_path()) {
        const std::string name = lowered(part.string());
        if (!name.empty() && name != "." && !is_container_name(name)) parts.push_back(name);
    }
    return parts;
}

}  // namespace

bool is_marked_as_mail_root(const Folder& folder) {
    return folder.has("dovecot-uidvalidity", Folder::Entry::Type::file) ||
           folder.has("subscriptions", Folder::Entry::Type::file);
}

bool is_mail_root(const Folder& folder) {
    return folder.is_maildir() || is_marked_as_mail_root(folder) ||
           std::ranges::any_of(folder.entries(), [&](const Folder::Entry& entry) {
               return is_mail_folder(folder, entry);
           });
}

bool is_container_name(std::string_view name) {
    if (name.starts_with('.')) name.remove_prefix(1);
    return equal_ignoring_case(name, "maildir") || equal_ignoring_case(name, "mail") ||
           name == "mailboxes";
}

std::string owner_of_mail(const Folder& mail_root, const Path& tree) {
    const std::vector<std::string> parts =
        naming_parts(Path(mail_root.path()).lexically_relative(tree));
    if (parts.empty()) {
        const auto above = naming_parts(std::filesystem::absolute(tree).lexically_normal());
        return above.empty() ? "mail" : above.back();
    }
    // An account is one person, however many Maildirs it makes in its home.
    struct stat status {};
    const passwd* account = getpwnam(parts.front().c_str());
    if (account != nullptr && fstat(mail_root.descriptor(), &status) == 0 &&
        status.st_uid == account->pw_uid) {
        return parts.front();
    }
    const bool under_domain = parts.size() > 1 && parts.front().find('.') != std::string::npos;
    if (!under_domain || parts.back().find('@') != std::string::npos) return parts.back();
    return parts.back() + '@' + parts.front();
}

}  // namespace nearword
