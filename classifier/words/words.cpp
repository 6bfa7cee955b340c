#include "classifier/words/words.hpp"

#include "classifier/words/tokens.hpp"

namespace nearword {

std::vector<std::string> words_of(std::string_view text) {
    Tokens tokens;
    tokens.read(text);
    std::vector<std::string> words;
    for (const TextToken& token : tokens.list) {
        if (token.kind != TokenKind::mark) words.emplace_back(tokens.spelling(token));
    }
    return words;
}

}  // namespace nearword
