// Words that lean one way at most sites. They are a prior, which a few messages outweigh.
// The list is model-written from general knowledge, not drawn from any corpus.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "classifier/model/verdict.hpp"

namespace nearword::learning {

std::vector<std::pair<std::string_view, Label>> starter_words();

}  // namespace nearword::learning
