// Lists a message's attachments, and reads the words, links and inner files of those that it can.
#pragma once

#include <string_view>
#include <vector>

#include "classifier/mail/mime.hpp"

namespace nearword {

// `charset` is that of unlabelled names.
void list_attachments(const std::vector<Part>& parts, std::string_view charset, Message& message);

// After list_attachments(). A file that needs a child process is only put among the unread ones.
void open_attachments(const std::vector<Part>& parts, const ReadLimits& limits, Message& message);

// Lists a file that lies within another, without a type. Past max_attachments, as many again are
// listed if their endings are new, so that harmless files push no program out of view.
void list_inner_file(std::string_view name, const ReadLimits& limits, Message& message);

}  // namespace nearword
