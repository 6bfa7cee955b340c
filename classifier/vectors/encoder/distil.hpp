// Makes a static table by running an encoder once over each token and word, as Model2Vec does.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "classifier/vectors/float_table.hpp"

namespace nearword {

class Encoder;

// A row for each of the encoder's tokens, then for each of `words` that it would split. It works
// on all cores, and any of them may call `progress` with the share that is done.
FloatTable distil(const Encoder& encoder, std::span<const std::string> words,
                  const std::function<void(double)>& progress);

}  // namespace nearword
