// Moves each word of a table towards its synonyms and the words that define it, after Faruqui et
// al. (2015), and adds the synonyms that the table lacks. Spelled from its pieces, "complimentary"
// is a kind of compliment; only a dictionary knows that it means "free".
#pragma once

#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/sources/wordnet.hpp"

namespace nearword {

// The added words come after the others.
void retrofit(FloatTable& table, const WordNet& wordnet);

}  // namespace nearword
