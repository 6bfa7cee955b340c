#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_vector_sources(Command& vectors);    // get, import, remove-encoder
void add_vector_learning(Command& vectors);   // train, distil
void add_vector_questions(Command& vectors);  // near, analogy, compare, embed
void add_vector_views(Command& vectors);      // info, map

}  // namespace nearword
