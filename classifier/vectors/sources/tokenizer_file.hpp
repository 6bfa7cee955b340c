// Reads Hugging Face's tokenizer.json, if it describes BERT's WordPiece or SentencePiece's unigram.
// Any other tokenizer throws Failure: its pieces would silently be the wrong ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classifier/vectors/vocabulary.hpp"

namespace nearword {

struct TokenizerFile {
    TokenizerRules rules;
    bool keeps_case = false;
    std::vector<Token> tokens;  // by id
    std::vector<bool> special;  // [CLS], <pad>, [unused7]: they stand for no text
};

TokenizerFile parse_tokenizer(std::string_view json, const std::string& name);

}  // namespace nearword
