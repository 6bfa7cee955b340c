// Files that hold mail in some other form than a plain message or an mbox.
#pragma once

#include <string_view>

namespace nearword {

// The message in an .emlx file of Apple Mail, or `bytes` themselves if they are no such file.
std::string_view without_emlx_wrapping(std::string_view bytes);

// The original in a report that SpamAssassin made of it (report_safe), or else `message` itself.
std::string_view without_spamassassin_report(std::string_view message);

// What a file that starts so is and how to convert it; empty unless it is a format that we refuse.
std::string_view conversion_advice(std::string_view start);

inline constexpr std::string_view dbox_advice =
    "Dovecot's dbox or mdbox format; copy it first: doveadm backup -u USER maildir:FOLDER";

}  // namespace nearword
