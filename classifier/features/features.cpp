#include "classifier/features/features.hpp"

#include <bit>
#include <cmath>

#include "classifier/features/facts.hpp"
#include "classifier/hashing/hash.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_subject_bytes = 512;
constexpr std::size_t max_fact_bytes = 80;
constexpr std::size_t max_tokens = 12'000;  // keeps the count of terms within 16 bits
constexpr std::string_view end_of_subject = "\x7F";

// The length that each group is scaled to. Words have length 1.
constexpr float pair_length = 1.0F;
constexpr float subject_length = 0.55F;
constexpr float header_length = 1.4F;
constexpr float link_length = 0.5F;
constexpr float structure_length = 0.3F;

// A message says what it is about first; signatures, quotations and padding come later.
class Emphasis {
public:
    explicit Emphasis(float span) {
        for (std::size_t position = 0; position < values_.size(); ++position) {
            values_[position] = static_cast<std::uint8_t>(
                full_emphasis / std::sqrt(1 + static_cast<float>(position) / span));
        }
    }
    std::uint8_t operator[](std::size_t position) const {
        return values_[std::min(position, values_.size() - 1)];
    }

private:
    std::array<std::uint8_t, 1700> values_{};  // level from there on
};

std::uint64_t key_of_pair(std::uint64_t first, std::uint64_t second) {
    return std::rotl(first * 0x9E3779B97F4A7C15, 29) ^ second;
}

void append_both_ends(std::string& to, std::string_view text) {
    if (text.size() > max_read_bytes) {
        to.append(shortened(text, max_read_bytes / 3 * 2)) += ' ';
        text.remove_prefix(shortened(text, text.size() - max_read_bytes / 3).size());
    }
    to += text;
}

}  // namespace

void Features::read(const Message& message, const Lexicon& lexicon) {
    text_.assign(shortened(message.subject, max_subject_bytes)) += ' ';
    text_.append(end_of_subject) += ' ';
    append_both_ends(text_, message.text);
    tokens_.read(text_);
    unmask(tokens_, lexicon);
    if (auto& list = tokens_.list; list.size() > max_tokens) {
        list.erase(list.begin() + max_tokens / 3 * 2, list.end() - max_tokens / 3);
    }

    terms_.clear();
    descriptions_.clear();
    facts_ = 0;
    signals_ = {};
    places_.assign(std::bit_ceil(8 * tokens_.list.size() + 2 * max_facts), 0);
    add_text_terms();
    add_structure_facts(*this, message);
    add_header_facts(*this, message);
    add_link_facts(*this, message, lexicon);
    set_scales();
}

void Features::add_text_terms() {
    static const Emphasis of_word(25);
    static const Emphasis of_pair(400);
    const std::vector<TextToken>& list = tokens_.list;
    for (std::uint32_t at = 0; at < list.size(); ++at) {
        add({list[at].key, at, Group::word, of_word[at]});
    }
    words_ = terms_.size();
    for (std::uint32_t at = 1; at < list.size(); ++at) {
        add({key_of_pair(list[at - 1].key, list[at].key), at, Group::pair, of_pair[at]});
    }
    const std::uint64_t end = key_of_word(end_of_subject);
    for (std::uint32_t at = 0; at < list.size() && list[at].key != end; ++at) {
        add({key_of_pair(1, list[at].key), at, Group::subject, UINT8_MAX});
    }
}

inline std::size_t Features::place_of(std::uint64_t key) const {
    const std::size_t mask = places_.size() - 1;
    std::size_t place = key & mask;
    while (places_[place] != 0 && terms_[places_[place] - 1].key != key) place = (place + 1) & mask;
    return place;
}

[[gnu::always_inline]] inline bool Features::add(Term term) {
    std::uint16_t& place = places_[place_of(term.key)];
    if (place != 0) return false;
    terms_.push_back(term);
    place = terms_.size();
    return true;
}

bool Features::has_word(std::uint64_t key) const { return places_[place_of(key)] != 0; }

void Features::add_fact(Group group, std::string_view kind, std::string_view value) {
    if (facts_ == max_facts) return;
    const auto start = static_cast<std::uint32_t>(descriptions_.size());
    descriptions_.append(shortened(kind, max_fact_bytes));
    if (!value.empty()) descriptions_.append(": ").append(shortened(value, max_fact_bytes));
    if (add({hash_of(std::string_view(descriptions_).substr(start)), start, group, UINT8_MAX})) {
        descriptions_ += '\0';
        ++facts_;
    } else {
        descriptions_.resize(start);
    }
}

void Features::add_count(Group group, std::string_view kind, std::size_t count) {
    add_fact(group, kind, std::to_string(std::bit_floor(count)) + (count > 1 ? " or more" : ""));
}

void Features::add_words(Group group, std::string_view kind, std::string_view text,
                         std::size_t limit) {
    scratch_.read(shortened(text, 16 * limit));
    for (const TextToken& token : scratch_.list) {
        if (token.kind == TokenKind::mark || token.kind == TokenKind::number) continue;
        if (limit-- == 0) break;
        add_fact(group, kind, scratch_.spelling(token));
    }
}

void Features::add_signal(Signal signal) {
    signals_.set(static_cast<std::size_t>(signal));
    add_fact(about(signal).is_of_links() ? Group::link : Group::structure, about(signal).text, {});
}

std::string Features::description(const Term& term) const {
    if (term.group > Group::subject) return descriptions_.data() + term.source;
    const auto shown = [&](const TextToken& token) {
        const std::string_view spelling = tokens_.spelling(token);
        return std::string(spelling == end_of_subject ? "(end of subject)" : spelling);
    };
    if (term.group == Group::word) return shown(token(term));
    if (term.group == Group::subject) return "subject: " + shown(token(term));
    return shown(tokens_.list[term.source - 1]) + " " + shown(token(term));
}

void Features::set_scales() {
    const ByGroup<float> lengths{
        {1, pair_length, subject_length, header_length, link_length, structure_length}};
    ByGroup<std::uint32_t> squares;
    for (const Term& term : terms_) squares[term.group] += term.emphasis * term.emphasis;
    for (std::size_t group = 0; group < group_count; ++group) {
        // Two terms' worth is added, so that a group of one term does not shout.
        const float square =
            static_cast<float>(squares.values[group]) + 2 * full_emphasis * full_emphasis;
        scales_.values[group] = lengths.values[group] / std::sqrt(square);
    }
}

}  // namespace nearword
