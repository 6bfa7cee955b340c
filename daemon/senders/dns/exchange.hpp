// One round of questions through c-ares, all at once.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "daemon/senders/dns/answer.hpp"

namespace nearword::dns {

// Returns by `deadline`. Without `servers`, the system's are asked.
Answers exchange(const std::vector<Question>& questions, const std::vector<std::string>& servers,
                 Time deadline);

}  // namespace nearword::dns
