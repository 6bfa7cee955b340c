// Reads vectors of whole words: GloVe, word2vec and fastText text, and word2vec binary.
//
// The format and the compression are known by content. Line endings, blank lines and a BOM make no
// difference. Anything else that is wrong throws Failure, naming the line or the word.
#pragma once

#include <cstddef>
#include <string>

#include "classifier/files/files.hpp"
#include "classifier/vectors/float_table.hpp"

namespace nearword {

// These files list the commonest words first, so reading stops after `max_words`.
FloatTable read_word_vectors(FileDescriptor file, const std::string& name, std::size_t max_words);

}  // namespace nearword
