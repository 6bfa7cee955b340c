#include "daemon/review/telling_words.hpp"

#include <limits>

namespace nearword {

std::vector<KnownWord> telling_words_of_both(const Model& model, std::size_t limit) {
    std::vector<KnownWord> known = model.known_words(std::numeric_limits<std::size_t>::max());
    std::size_t ham_left = limit / 2;
    std::size_t spam_left = limit - ham_left;
    std::vector<KnownWord> words;
    for (KnownWord& word : known) {
        std::size_t& left = word.lean > 0 ? spam_left : ham_left;
        if (left == 0) continue;
        --left;
        words.push_back(std::move(word));
    }
    return words;
}

}  // namespace nearword
