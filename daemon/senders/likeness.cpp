#include "daemon/senders/likeness.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/words/look_alikes.hpp"
#include "classifier/words/words.hpp"

namespace nearword {
namespace {

constexpr unsigned bits_per_letter = 3;  // so a letter has left 64 bits after 21 more
constexpr std::size_t run_letters = 64 / bits_per_letter;
constexpr std::size_t min_brand_letters = 3;
constexpr std::size_t min_word_letters = 4;

// SplitMix64's finaliser.
constexpr std::uint64_t mixed(std::uint64_t value) {
    value = (value ^ value >> 30U) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27U) * 0x94D049BB133111EB;
    return value ^ value >> 31U;
}

// 0 for a byte that is no letter.
constexpr auto letter_hashes = [] {
    std::array<std::uint64_t, 256> hashes{};
    for (std::size_t byte = 0; byte < hashes.size(); ++byte) {
        const char c = to_lower(static_cast<char>(byte));
        if (is_lower(c) || !is_ascii(c)) hashes[byte] = mixed(static_cast<unsigned char>(c));
    }
    return hashes;
}();

void add_fingerprints(std::string_view text, std::vector<std::uint64_t>& fingerprints) {
    std::uint64_t run = 0;
    std::size_t letters = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '/') {
            while (at + 1 < text.size() && !is_space(text[at + 1]) && is_ascii(text[at + 1])) ++at;
        }
        const std::uint64_t letter = letter_hashes[static_cast<unsigned char>(text[at])];
        if (letter == 0) continue;
        run = (run << bits_per_letter) + letter;
        if (++letters >= run_letters && run >> 61U == 0) fingerprints.push_back(mixed(run));
    }
}

void replace_all(std::string& text, std::string_view from, char to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
        text.replace(at, from.size(), 1, to);
    }
}

}  // namespace

std::vector<std::uint64_t> fingerprints_of(std::string_view text) {
    std::vector<std::uint64_t> fingerprints;
    fingerprints.reserve(fingerprinted_bytes / 4);
    if (text.size() > 2 * fingerprinted_bytes) {
        add_fingerprints(text.substr(0, fingerprinted_bytes), fingerprints);
        text.remove_prefix(text.size() - fingerprinted_bytes);
    }
    add_fingerprints(text, fingerprints);
    return fingerprints;
}

std::string outline_of(std::string_view name) {
    std::string outline = lowered(without_punycode(name));
    if (!std::ranges::all_of(outline, is_ascii)) {
        std::string ascii;
        for (const std::string& word : words_of(std::exchange(outline, {}))) {
            outline += into_ascii(word, ascii) ? ascii : word;
        }
    }
    std::erase_if(outline, [](char c) { return is_ascii(c) && !is_lower(c) && !is_digit(c); });
    for (char& c : outline) {
        constexpr std::string_view stand_ins = "0135i";
        if (const std::size_t at = stand_ins.find(c); at != std::string_view::npos) c = "olesl"[at];
    }
    replace_all(outline, "rn", 'm');
    replace_all(outline, "vv", 'w');
    return outline;
}

bool names_brand(std::string_view name, std::string_view brand) {
    const std::string label = outline_of(brand);
    if (label.size() >= min_brand_letters && outline_of(name).find(label) != std::string::npos) {
        return true;
    }
    while (!name.empty()) {
        const std::string word = outline_of(take_until(name, ' '));
        if (word == label) return !word.empty();
        if (word.size() >= min_word_letters && label.find(word) != std::string::npos) return true;
    }
    return false;
}

bool is_one_typo_apart(std::string_view a, std::string_view b) {
    const std::size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
    a.remove_prefix(same);
    b.remove_prefix(same);
    if (a.empty() || b.empty()) return a.size() + b.size() == 1;
    const bool swapped =
        a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0] && a.substr(2) == b.substr(2);
    return swapped || a.substr(1) == b || a == b.substr(1) || a.substr(1) == b.substr(1);
}

}  // namespace nearword
