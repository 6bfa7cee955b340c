// What happens to a message after it is sent. None of it may reach the classifier, or training
// would see labels that scanning never will.
#pragma once

#include <string_view>

namespace nearword {

// Whether relays, delivery, mailbox storage, mail clients or filters write this lower-case header.
bool is_added_in_transit(std::string_view name);

// Without `own_tag` and the usual tags of other filters, such as [SPAM] and ***SPAM***.
std::string_view without_spam_tags(std::string_view subject, std::string_view own_tag);

}  // namespace nearword
