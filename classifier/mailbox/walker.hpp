// Finds the messages of a source. It cuts mboxes itself, but leaves a file that can only be one
// message unopened, for whichever thread gets it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "classifier/mailbox/folder.hpp"
#include "classifier/mailbox/reader.hpp"

namespace nearword {

inline constexpr std::size_t max_folder_depth = 32;
inline constexpr std::size_t max_maildir_depth = 6;  // from the root of a tree to a user's Maildir

struct FoundMail {
    enum class Place { in_bytes, in_folder, at_path };
    enum class Proof { none, text, headers };  // what it must show to count as mail

    RawMessage message;  // without bytes, and for an unopened file without stamp
    Place place = Place::in_bytes;
    Proof proof = Proof::none;
    std::string bytes;
    std::shared_ptr<const Folder> folder;
    std::string file;         // its name in the folder
    std::string skip_reason;  // if set, only the name counts
    double progress = 0;      // within its source
};

void walk(const MailSource& source, bool mail_only, const std::function<void(FoundMail)>& found);

}  // namespace nearword
