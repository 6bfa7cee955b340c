// Text as folded words: lower case, with disguises that need no vocabulary taken off.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

std::vector<std::string> words_of(std::string_view text);

}  // namespace nearword
