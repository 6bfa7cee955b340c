#include "classifier/vectors/learning/counts.hpp"

#include <algorithm>

namespace nearword {

FloatTable count_followers(const WordCorpus& corpus, std::size_t dimensions) {
    FloatTable table{.source = "counts of following words",
                     .dimensions = std::min(dimensions, corpus.words.size())};
    for (const std::string& word : corpus.words) table.tokens.push_back({word});
    table.values.resize(table.tokens.size() * table.dimensions);
    for (std::size_t at = 1; at < corpus.text.size(); ++at) {
        const std::uint32_t word = corpus.text[at - 1];
        const std::uint32_t follower = corpus.text[at];
        if (word != WordCorpus::end_of_text && follower < table.dimensions)
            ++table.row(word)[follower];
    }
    return table;
}

}  // namespace nearword
