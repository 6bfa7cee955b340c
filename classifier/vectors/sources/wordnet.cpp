#include "classifier/vectors/sources/wordnet.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

struct Inflection {
    char part;
    std::string_view ending;
    std::string_view of_lemma;
};

constexpr auto inflections = std::to_array<Inflection>({{'n', "", ""},
                                                        {'v', "", ""},
                                                        {'a', "", ""},
                                                        {'r', "", ""},
                                                        {'n', "s", ""},
                                                        {'n', "es", ""},
                                                        {'n', "ies", "y"},
                                                        {'v', "s", ""},
                                                        {'v', "es", ""},
                                                        {'v', "ies", "y"},
                                                        {'v', "ed", ""},
                                                        {'v', "ed", "e"},
                                                        {'v', "ied", "y"},
                                                        {'v', "ing", ""},
                                                        {'v', "ing", "e"},
                                                        {'a', "er", ""},
                                                        {'a', "er", "e"},
                                                        {'a', "est", ""},
                                                        {'a', "est", "e"}});

std::string_view take_field(std::string_view& line) { return take_until(line, ' '); }

std::uint32_t take_count(std::string_view& line, int base = 10) {
    const std::string_view field = take_field(line);
    std::uint32_t count = 0;
    if (std::from_chars(field.begin(), field.end(), count, base).ec != std::errc() ||
        count > line.size()) {
        throw Failure(Exit::bad_data, "a file of WordNet is malformed");
    }
    return count;
}

}  // namespace

WordNet::WordNet(const Path& folder) {
    for (const auto& [part, name] :
         {std::pair{'n', "noun"}, {'v', "verb"}, {'a', "adj"}, {'r', "adv"}}) {
        for (const auto& [kind, read] :
             {std::pair{"data", &WordNet::read_synset}, {"index", &WordNet::read_lemma}}) {
            const MappedFile file(folder / fmt::format("{}.{}", kind, name));
            for (std::string_view text = file.bytes(); !text.empty();) {
                const std::string_view line = take_line(text);
                if (!line.empty() && line.front() != ' ') (this->*read)(line, part);  // no licence
            }
        }
    }
}

std::uint32_t WordNet::number_of(char part, std::string_view offset) {
    const auto [place, is_new] = numbers_.try_emplace(std::string(offset) += part, synsets_.size());
    if (is_new) synsets_.emplace_back();
    return place->second;
}

void WordNet::read_synset(std::string_view line, char part) {
    const std::uint32_t number = number_of(part, take_field(line));
    take_field(line);
    take_field(line);
    Synset synset;
    for (std::uint32_t left = take_count(line, 16); left > 0; --left) {
        std::string_view word = take_field(line);
        synset.words.emplace_back(take_until(word, '('));
        take_field(line);
    }
    for (std::uint32_t left = take_count(line); left > 0; --left) {
        const std::string_view symbol = take_field(line);
        const std::string_view offset = take_field(line);
        const std::string_view other_part = take_field(line);
        take_field(line);
        if (symbol.size() != 1 || other_part.empty() || symbol.find_first_of("@&+\\^$") != 0)
            continue;
        const Relation relation = symbol == "@" ? broader : symbol == "&" ? similar : derived;
        synset.related.at(relation).push_back(
            number_of(other_part == "s" ? 'a' : other_part[0], offset));
    }
    take_until(line, '|');
    synset.definition = take_until(line, '"');  // examples follow
    synsets_[number] = std::move(synset);
}

void WordNet::read_lemma(std::string_view line, char part) {
    const std::string lemma(take_field(line));
    take_field(line);
    const std::uint32_t count = take_count(line);
    for (std::uint32_t left = take_count(line) + 1; left > 0; --left) take_field(line);
    const std::uint32_t attested = take_count(line);
    std::vector<Sense>& senses = senses_[lemma + part];
    for (std::uint32_t rank = 0; rank < count; ++rank) {
        const std::uint32_t synset = number_of(part, take_field(line));
        senses.push_back({synset, rank, rank < attested,
                          std::ranges::count(synsets_[synset].words, lemma) == 0});
    }
}

std::vector<WordNet::Sense> WordNet::senses_of(const std::string& word) const {
    std::vector<Sense> senses;
    for (const auto& [part, ending, of_lemma] : inflections) {
        if (!word.ends_with(ending) || word.size() < ending.size() + 3) continue;
        const auto found =
            senses_.find(word.substr(0, word.size() - ending.size()).append(of_lemma) += part);
        if (found != senses_.end())
            senses.insert(senses.end(), found->second.begin(), found->second.end());
    }
    return senses;
}

}  // namespace nearword
