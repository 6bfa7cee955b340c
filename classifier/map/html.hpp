// A word map in three dimensions, as a page that needs no other file. Dragging turns it.
#pragma once

#include <string>

#include "classifier/map/word_map.hpp"

namespace nearword {

std::string html_of(const WordMap& map);

}  // namespace nearword
