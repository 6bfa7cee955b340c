// Tells what a reading of mailboxes passed over: a line for each reason, with an example.
#pragma once

#include <string>

#include "classifier/mailbox/reader.hpp"

namespace nearword {

// To follow a sentence: each line is indented and comes after a line break.
std::string summary_of(const Skipped& skipped);

// On standard error, for commands whose output is data.
void print_skipped(const Skipped& skipped);

}  // namespace nearword
