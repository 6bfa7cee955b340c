#include "classifier/vectors/sources/retrofit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "classifier/text/ascii.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/pca.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

using Vector = std::vector<float>;

// Beside the dictionary's direction, which counts for 1.
constexpr float own_weight = 2;
constexpr float pieces_weight = 1.2F;  // of a word that the table could only spell

// Beside a synset's own words.
constexpr float definition_weight = 0.35F;
constexpr std::array<float, WordNet::relation_count> relation_weights{0.3F, 0.5F, 0.3F};

bool is_plain_word(std::string_view word) {
    return word.size() > 2 && std::ranges::all_of(word, is_lower);
}

class Retrofitter {
public:
    Retrofitter(const FloatTable& source, const WordNet& wordnet)
        : table_(VectorTable::build(source)), wordnet_(wordnet) {
        std::vector<Vector> of_words;
        for (const WordNet::Synset& synset : wordnet.synsets()) {
            Vector& sum = of_words.emplace_back(table_->dimensions());
            for (const std::string& word : synset.words) {
                if (is_plain_word(word)) add_scaled(sum, familiarity_of(word), vector_of(word));
            }
        }
        synsets_ = of_words;
        for (std::size_t at = 0; at < synsets_.size(); ++at) {
            const WordNet::Synset& synset = wordnet.synsets()[at];
            add_scaled(synsets_[at], definition_weight, definition_of(synset));
            for (std::size_t relation = 0; relation < relation_weights.size(); ++relation) {
                const std::vector<std::uint32_t>& others = synset.related.at(relation);
                for (const std::uint32_t other : others) {
                    add_scaled(synsets_[at], relation_weights.at(relation) / others.size(),
                               of_words[other]);
                }
            }
        }
    }

    // Those that are in use, or that share a meaning with a word of the table.
    [[nodiscard]] std::set<std::string> missing_words() const {
        std::set<std::string> missing;
        const auto is_listed = [&](const std::string& word) { return table_->is_whole_word(word); };
        for (const WordNet::Synset& synset : wordnet_.synsets()) {
            const bool is_known = std::ranges::any_of(synset.words, is_listed);
            for (const std::string& word : synset.words) {
                if (!is_plain_word(word) || is_listed(word)) continue;
                if (is_known ||
                    std::ranges::any_of(wordnet_.senses_of(word), &WordNet::Sense::is_attested)) {
                    missing.insert(word);
                }
            }
        }
        return missing;
    }

    // Of length 1.
    [[nodiscard]] Vector moved(const std::string& word) const {
        const Vector own = vector_of(word);
        Vector sum(own.size());
        for (const WordNet::Sense& sense : wordnet_.senses_of(word)) {
            const float weight = (sense.is_attested ? 1.5F : 1) * (sense.is_name ? 0.3F : 1) /
                                 std::sqrt(1.0F + sense.rank);
            add_scaled(sum, weight, synsets_[sense.synset]);
            if (std::ranges::count(wordnet_.synsets()[sense.synset].words, word) > 0) {
                add_scaled(sum, -weight * familiarity_of(word), own);
            }
        }
        normalise(sum);
        add_scaled(sum, table_->is_whole_word(word) ? own_weight : pieces_weight, own);
        normalise(sum);
        return sum;
    }

private:
    [[nodiscard]] Vector vector_of(std::string_view word) const {
        Vector vector(table_->dimensions());
        table_->embed(word, vector);
        return vector;
    }

    // A rare word should move to its common synonym, which a model is likelier to know.
    [[nodiscard]] float familiarity_of(std::string_view word) const {
        const auto row = table_->row_of(word);
        return row ? std::sqrt(5000.0F / (*row + 2000)) : 0.09F;
    }

    [[nodiscard]] Vector definition_of(const WordNet::Synset& synset) const {
        std::string text = synset.definition;
        for (const std::string& word : synset.words) {
            if (word.find('_') != std::string::npos) text.append(" ") += word;
        }
        std::ranges::replace_if(text, std::not_fn(is_letter), ' ');
        text = lowered(text);
        Vector sum(table_->dimensions());
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view word = take_until(rest, ' ');
            const auto row = word.size() > 1 ? table_->row_of(word) : std::nullopt;
            // The commonest words define nothing.
            if (row) add_scaled(sum, *row / (*row + 500.0F), vector_of(word));
        }
        normalise(sum);
        return sum;
    }

    std::shared_ptr<const VectorTable> table_;
    const WordNet& wordnet_;
    std::vector<Vector> synsets_;
};

// Averaging makes a few directions dominate, which brings unrelated words nearer.
void flatten_spectrum(FloatTable& table) {
    keep_principal_components(table, table.dimensions);
    Vector squares(table.dimensions);
    for (std::size_t at = 0; at < table.values.size(); ++at) {
        squares[at % table.dimensions] += table.values[at] * table.values[at];
    }
    for (std::size_t at = 0; at < table.values.size(); ++at) {
        const float square = squares[at % table.dimensions];
        if (square > 0) table.values[at] *= std::sqrt(std::sqrt(squares[0] / square));
    }
}

}  // namespace

void retrofit(FloatTable& table, const WordNet& wordnet) {
    const Retrofitter retrofitter(table, wordnet);
    const auto move = [&](std::size_t row, float length) {
        const Vector direction = retrofitter.moved(table.tokens[row].text);
        for (std::size_t at = 0; at < table.dimensions; ++at)
            table.row(row)[at] = length * direction[at];
    };
    float mean_length = 0;
    for (std::size_t row = 0; row < table.tokens.size(); ++row) {
        const float length = std::sqrt(dot(table.row(row), table.row(row)));
        mean_length += length / table.tokens.size();
        if (!table.tokens[row].continues && is_plain_word(table.tokens[row].text))
            move(row, length);
    }
    for (const std::string& word : retrofitter.missing_words()) {
        table.add({word}, Vector(table.dimensions));
        move(table.tokens.size() - 1, mean_length);
    }
    flatten_spectrum(table);
}

}  // namespace nearword
