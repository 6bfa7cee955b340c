// The simplest embedding: a word's row counts the words that follow it.
#pragma once

#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/learning/corpus.hpp"

namespace nearword {

// There is a column for each of the `dimensions` commonest words.
FloatTable count_followers(const WordCorpus& corpus, std::size_t dimensions);

}  // namespace nearword
