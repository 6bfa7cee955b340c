#include "classifier/vectors/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <unicode/utf8.h>

#include "classifier/files/sealed_file.hpp"
#include "classifier/hashing/hash.hpp"
#include "classifier/vectors/word_splitter.hpp"

namespace nearword {
namespace {

// The hash table has open addressing and is at most half full. A free slot holds `unknown`.
std::size_t first_slot(std::string_view text, bool continues, std::size_t slots) {
    return hash_of(text, continues ? 1 : 0) & (slots - 1);
}

constexpr std::size_t start_bytes = 3;
constexpr std::size_t start_buckets = 1 << 15;

std::size_t bucket_of_start(std::string_view text, bool continues) {
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(text[at]); };
    const std::uint32_t start = continues << 24U | byte(0) << 16U | byte(1) << 8U | byte(2);
    return std::uint64_t{start * 0x9E3779B1} * start_buckets >> 32U;
}

// The last bit stands for all greater lengths too.
unsigned bit_of_length(std::size_t length) {
    return 1U << std::min<std::size_t>(length - start_bytes, 15);
}

bool is_between_characters(std::string_view word, std::size_t at) {
    return at == word.size() || !U8_IS_TRAIL(word[at]);
}

}  // namespace

std::vector<std::string> Vocabulary::sections_of(const TokenizerRules& rules,
                                                 std::span<const Token> tokens) {
    std::array<Header, 1> header{{{.rules = rules}}};
    std::vector<Entry> entries;
    std::string texts;
    std::vector<std::uint32_t> slots(std::bit_ceil(2 * tokens.size() + 1), unknown);
    std::vector<float> scores;
    for (const Token& token : tokens) {
        std::size_t slot = first_slot(token.text, token.continues, slots.size());
        while (slots[slot] != unknown) slot = (slot + 1) & (slots.size() - 1);
        slots[slot] = entries.size();

        const auto length = static_cast<std::uint16_t>(std::min(token.text.size(), max_word_bytes));
        entries.push_back({static_cast<std::uint32_t>(texts.size()), length, token.continues});
        texts.append(token.text, 0, length);
        header[0].longest_token = std::max(header[0].longest_token, length);
        if (rules.splitting == Splitting::unigram) scores.push_back(token.score);
    }
    return {std::string(bytes_of(header)), std::string(bytes_of(entries)), texts,
            std::string(bytes_of(slots)), std::string(bytes_of(scores))};
}

Vocabulary::Vocabulary(const SealedFile& file)
    : entries_(file.array<Entry>(1)),
      texts_(file.section(2)),
      slots_(file.array<std::uint32_t>(3)),
      scores_(file.array<float>(4)) {
    file.require(file.array<Header>(0).size() == 1, "the vocabulary has no header");
    const auto rule_byte = [&](std::size_t at) {
        return static_cast<std::uint8_t>(file.section(0)[at]);
    };
    file.require(rule_byte(offsetof(TokenizerRules, splitting)) <=
                         static_cast<std::uint8_t>(Splitting::unigram) &&
                     rule_byte(offsetof(TokenizerRules, strip_accents)) <= 1,
                 "the vocabulary has an unknown tokenizer");
    header_ = file.array<Header>(0).front();
    file.require(std::has_single_bit(slots_.size()) && slots_.size() > size() &&
                     scores_.size() == (rules().splitting == Splitting::unigram ? size() : 0) &&
                     std::ranges::all_of(entries_,
                                         [&](const Entry& entry) {
                                             return entry.offset + std::size_t{entry.length} <=
                                                    texts_.size();
                                         }),
                 "the vocabulary's sections do not fit together");
    if (rules().splitting != Splitting::word_piece) return;
    lengths_.resize(start_buckets);
    for (const auto [offset, length, continues] : entries_) {
        if (length < start_bytes) continue;
        lengths_[bucket_of_start({&texts_[offset], length}, continues != 0)] |=
            bit_of_length(length);
    }
}

std::string_view Vocabulary::text(std::uint32_t id) const {
    return texts_.substr(entries_[id].offset, entries_[id].length);
}

Token Vocabulary::token(std::uint32_t id) const {
    return {std::string(text(id)), entries_[id].continues != 0, scores_.empty() ? 0 : scores_[id]};
}

std::optional<std::uint32_t> Vocabulary::find(std::string_view wanted, bool continues) const {
    std::size_t slot = first_slot(wanted, continues, slots_.size());
    for (std::size_t left = slots_.size(); left > 0 && slots_[slot] < size(); --left) {
        const std::uint32_t id = slots_[slot];
        if ((entries_[id].continues != 0) == continues && text(id) == wanted) return id;
        slot = (slot + 1) & (slots_.size() - 1);
    }
    return std::nullopt;
}

// Both return how many of `ids` they filled: none if the word cannot be split.
std::size_t Vocabulary::split_greedily(std::string_view word, std::span<std::uint32_t> ids) const {
    std::size_t count = 0;
    while (!word.empty()) {
        std::optional<std::uint32_t> id;
        std::size_t length = std::min<std::size_t>(word.size(), header_.longest_token);
        const unsigned lengths =
            word.size() < start_bytes ? 0 : lengths_[bucket_of_start(word, count > 0)];
        if (lengths < bit_of_length(max_word_bytes))
            length = std::min<std::size_t>(length, start_bytes - 1 + std::bit_width(lengths));
        for (; length > 0; --length) {
            if (length >= start_bytes && (lengths & bit_of_length(length)) == 0) continue;
            if (is_between_characters(word, length)) id = find(word.substr(0, length), count > 0);
            if (id) break;
        }
        if (!id) return 0;
        ids[count++] = *id;
        word.remove_prefix(length);
    }
    return count;
}

// Viterbi's algorithm, from the end of the word. SentencePiece's bare "▁" is the empty token.
std::size_t Vocabulary::split_likeliest(std::string_view word, std::span<std::uint32_t> ids) const {
    struct Step {
        float score;
        std::uint32_t id;
    };
    constexpr float impossible = -std::numeric_limits<float>::infinity();
    std::array<Step, max_word_bytes + 1> best;  // of the pieces that begin at each byte
    const auto best_from = [&](std::size_t start, bool continues) {
        Step step{impossible, unknown};
        if (!is_between_characters(word, start)) return step;
        const std::size_t last = std::min(word.size(), start + header_.longest_token);
        for (std::size_t end = continues ? start + 1 : start; end <= last; ++end) {
            if (best[end].score == impossible) continue;
            const auto id = find(word.substr(start, end - start), continues);
            if (id && scores_[*id] + best[end].score > step.score)
                step = {scores_[*id] + best[end].score, *id};
        }
        return step;
    };
    best[word.size()] = {0, unknown};
    for (std::size_t start = word.size(); start-- > 0;) best[start] = best_from(start, true);

    std::size_t count = 0;
    std::size_t at = 0;
    for (Step step = best_from(0, false); step.id != unknown; step = best[at]) {
        ids[count++] = step.id;
        at += entries_[step.id].length;
    }
    return count;
}

std::span<std::uint32_t> Vocabulary::tokenize(std::string_view text,
                                              std::span<std::uint32_t> ids) const {
    WordSplitter words(rules(), text);
    std::array<std::uint32_t, max_word_bytes + 1> pieces;
    std::size_t filled = 0;
    while (filled < ids.size()) {
        const auto word = words.next();
        if (!word) break;
        std::size_t count = 0;
        if (!word->empty() && rules().splitting == Splitting::word_piece) {
            count = split_greedily(*word, pieces);
        } else if (!word->empty() && rules().splitting == Splitting::unigram) {
            count = split_likeliest(*word, pieces);
        }
        if (count == 0) pieces[count++] = word->empty() ? unknown : find(*word).value_or(unknown);
        count = std::min(count, ids.size() - filled);
        std::copy_n(pieces.begin(), count, &ids[filled]);
        filled += count;
    }
    return ids.first(filled);
}

}  // namespace nearword
