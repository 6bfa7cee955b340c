// The slow path of Tokens::read: a run without ASCII spaces or punctuation that is not plain ASCII.
#pragma once

#include <string_view>

#include "classifier/words/tokens.hpp"

namespace nearword {

void add_unicode_run(Tokens& tokens, std::string_view run, bool after_space);

}  // namespace nearword
