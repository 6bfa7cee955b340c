#include "daemon/review/telling_words.hpp"

#include <catch2/catch.hpp>

#include "classifier/model/trainer.hpp"

namespace nearword {

TEST_CASE("telling words: neither class gets more than half") {
    Trainer trainer(nullptr);
    for (const char* word : {"agenda", "budget", "draft", "lunch", "meeting", "patch", "review"}) {
        trainer.add_known_word(word, Label::ham);
    }
    for (const char* word : {"prize", "viagra", "winner"})
        trainer.add_known_word(word, Label::spam);
    const auto model = trainer.fit().model;
    const auto ham_and_spam = [&](std::size_t limit) {
        std::pair<int, int> counts;
        for (const KnownWord& word : telling_words_of_both(*model, limit)) {
            ++(word.lean > 0 ? counts.second : counts.first);
        }
        return counts;
    };
    CHECK(ham_and_spam(4) == std::pair(2, 2));
    CHECK(ham_and_spam(6) == std::pair(3, 3));
    CHECK(ham_and_spam(8) == std::pair(4, 3));
    CHECK(ham_and_spam(99) == std::pair(7, 3));
}

}  // namespace nearword
