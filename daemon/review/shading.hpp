// Finds the evidence in the text, so that a page can shade each word by its weight.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/model/verdict.hpp"

namespace nearword {

struct Shaded {
    std::string_view text;
    double weight = 0;  // of all the evidence that names this word; 0 for plain text
    std::string via;    // the known word that it was mapped to, if any
};

enum class TextPart { subject, body };

// Pieces that make up `text` exactly, in order.
std::vector<Shaded> shade(std::string_view text, std::span<const Evidence> evidence,
                          TextPart place);

}  // namespace nearword
