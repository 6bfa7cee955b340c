// What the name of a file in a mailbox says about it.
#pragma once

#include <cstdint>
#include <string_view>

#include "classifier/mailbox/folder_role.hpp"

namespace nearword {

// In any letter case, and before ".gz" or the like.
bool has_extension(std::string_view name, std::string_view extension);

// "Junk" and "Junk.mbox.gz" are folders; "spam.0042" is only a file.
FolderRole role_of_file(std::string_view name);

std::string_view maildir_flags(std::string_view name);  // "RS" of "1700000000.M1.host:2,RS"
std::int64_t maildir_time(std::string_view name);       // of its delivery; 0 if it gives none

}  // namespace nearword
