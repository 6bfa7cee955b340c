// Takes off the disguises that only a vocabulary can see through: "v1agra", "ca$h", "fr.ee",
// "f r e e", "mönéy", "moneey", "mnoey". An established word is never changed.
#pragma once

#include "classifier/words/lexicon.hpp"
#include "classifier/words/tokens.hpp"

namespace nearword {

// Also sets each token's entry, to HashIndex::absent if the lexicon does not have it.
void unmask(Tokens& tokens, const Lexicon& lexicon);

}  // namespace nearword
