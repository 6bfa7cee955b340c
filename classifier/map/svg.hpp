// A flat word map as a picture. It has no script or style sheet, so a page may embed it.
#pragma once

#include <string>

#include "classifier/map/word_map.hpp"

namespace nearword {

// No label covers another or a point. The earlier words get theirs first, and every point
// names its word in a tooltip.
std::string svg_of(const WordMap& map);

}  // namespace nearword
