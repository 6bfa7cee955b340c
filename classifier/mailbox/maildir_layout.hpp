// Finds where one person's mail begins in a tree of Maildirs, and whose it is.
//
// Dovecot keeps the inbox at the top of a user's mail, in a folder of its own, or somewhere else
// altogether, and names the other folders ".Lists.Spam" (Maildir++) or "Lists/Spam" (LAYOUT=fs).
#pragma once

#include <string>

#include "classifier/mailbox/folder.hpp"

namespace nearword {

// Dovecot has left the files here that it keeps only at the top of a user's mail.
bool is_marked_as_mail_root(const Folder& folder);

// Its subfolders are one person's mail folders, and not other people's mailboxes.
bool is_mail_root(const Folder& folder);

// "Maildir" and the like, which say nothing about whose mail it is or what kind.
bool is_container_name(std::string_view name);

// Spelled as an IMAP login where the layout allows: "alice" for alice/Maildir, and
// "alice@example.org" for example.org/alice.
std::string owner_of_mail(const Folder& mail_root, const Path& tree);

}  // namespace nearword
