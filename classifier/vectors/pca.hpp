// Principal component analysis, to make a table smaller or to draw it.
#pragma once

#include <cstddef>

#include "classifier/vectors/float_table.hpp"

namespace nearword {

// Centres the rows and keeps the `dimensions` directions in which the commonest vary most,
// the strongest first. Directions that the table does not have are zero.
void keep_principal_components(FloatTable& table, std::size_t dimensions);

// The same if that makes the table smaller. With 0, or as many as it has, nothing changes.
void reduce_to(FloatTable& table, std::size_t dimensions);

}  // namespace nearword
