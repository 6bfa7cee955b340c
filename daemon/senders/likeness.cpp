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

// Neither loop branches on the text, which could not be predicted.
void add_fingerprints(std::string_view text, std::vector<Fingerprint>& fingerprints) {
    std::array<unsigned char, 2 * fingerprinted_bytes> letters;
    std::size_t count = 0;
    while (!text.empty()) {
        for (const unsigned char byte : take_until(text, '/')) {
            letters[count] = byte;
            count += static_cast<std::size_t>(letter_hashes[byte] != 0);
        }
        const auto ends_link = [](char c) { return is_space(c) || !is_ascii(c); };
        text = {std::ranges::find_if(text, ends_link), text.end()};
    }
    std::array<std::uint64_t, 2 * fingerprinted_bytes> runs;
    std::size_t chosen = 0;
    std::uint64_t run = 0;
    for (std::size_t at = 0; at < count; ++at) {
        runs[chosen] = run = (run << bits_per_letter) + letter_hashes[letters[at]];
        chosen += static_cast<std::size_t>(at + 1 >= run_letters && run >> 61U == 0);
    }
    for (std::size_t at = 0; at < chosen; ++at) fingerprints.push_back({mixed(runs[at])});
}

void replace_all(std::string& text, std::string_view from, char to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
        text.replace(at, from.size(), 1, to);
    }
}

}  // namespace

std::vector<Fingerprint> fingerprints_of(std::string_view text) {
    std::vector<Fingerprint> fingerprints;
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

bool is_role_word(std::string_view word) {
    static constexpr std::string_view roles =
        " account accounts admin alert alerts billing booking bookings care center centre client"
        " cliente clientes clients confirmation contact contacto customer customers delivery"
        " department desk email hello help helpdesk info information invoice invoices "
        "klantenservice"
        " kontakt kundendienst kundenservice mail news newsletter noreply notification "
        "notifications"
        " office online order orders payment payments receipts reply reservations sales security"
        " service services servicio servizio shipping shop store support team update updates your ";
    std::string letters = lowered(word);
    std::erase_if(letters, [](char c) { return is_ascii(c) && !is_lower(c); });
    return roles.find(' ' + letters + ' ') != std::string_view::npos;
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
