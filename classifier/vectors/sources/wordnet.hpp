// Reads the database of WordNet 3 (Princeton University), as wndb(5WN) describes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classifier/files/files.hpp"

namespace nearword {

class WordNet {
public:
    enum Relation : std::uint8_t { broader, similar, derived, relation_count };

    // A meaning, and the words that share it.
    struct Synset {
        std::vector<std::string> words;  // with capitals if they are names; "_" joins a phrase
        std::string definition;
        std::array<std::vector<std::uint32_t>, relation_count> related;
    };

    struct Sense {
        std::uint32_t synset;
        std::uint32_t rank;  // among the lemma's senses of one part of speech; the commonest is 0
        bool is_attested;    // it was met in WordNet's tagged texts
        bool is_name;
    };

    // Throws Failure if a file is missing or malformed.
    explicit WordNet(const Path& folder);

    [[nodiscard]] const std::vector<Synset>& synsets() const { return synsets_; }

    // Of a lower-case word, and of the lemmas that it may be a regular inflection of.
    [[nodiscard]] std::vector<Sense> senses_of(const std::string& word) const;

private:
    using Senses = std::unordered_map<std::string, std::vector<Sense>>;

    void read_synset(std::string_view line, char part);
    void read_lemma(std::string_view line, char part);
    std::uint32_t number_of(char part, std::string_view offset);

    std::vector<Synset> synsets_;
    std::unordered_map<std::string, std::uint32_t> numbers_;  // by part of speech and offset
    Senses senses_;                                           // by part of speech and lemma
};

}  // namespace nearword
