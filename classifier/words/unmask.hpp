// Takes off the disguises that only a vocabulary can see through: "v1agra", "ca$h", "fr.ee",
// "f r e e", "mönéy", "moneey", "mnoey". An established word is never changed.
#pragma once

#include <cstdint>

#include "classifier/support/hash_index.hpp"
#include "classifier/words/tokens.hpp"

namespace nearword {

struct Lexicon {
    HashIndex entries;              // a token's key to its number
    std::uint32_t established = 0;  // numbers below this are words common enough to repair to
};

// Also sets each token's entry, to HashIndex::absent if the lexicon does not have it.
void unmask(Tokens& tokens, const Lexicon& lexicon);

}  // namespace nearword
