// Reads the token vectors of a Model2Vec or sentence-transformers static model, or the
// word-embedding table of a transformer. Whatever is wrong with them throws Failure.
#pragma once

#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/sources/model_files.hpp"

namespace nearword {

FloatTable read_static_model(const ModelFiles& files);

}  // namespace nearword
