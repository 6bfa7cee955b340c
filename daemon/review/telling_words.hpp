// The words for a map of what a model knows.
#pragma once

#include <cstddef>
#include <vector>

#include "classifier/model/model.hpp"

namespace nearword {

// The most telling first, and at most half of `limit` from each class.
// By strength alone, nine in ten can be ham words.
std::vector<KnownWord> telling_words_of_both(const Model& model, std::size_t limit);

}  // namespace nearword
