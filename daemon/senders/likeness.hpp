// What makes one sender's mail look like another's: the name, the domain and the wording.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

inline constexpr std::size_t fingerprinted_bytes = 1536;  // at each end of a text

struct Fingerprint {
    std::uint64_t key;
};

// Hashes of about every eighth run of 21 letters, chosen by the letters themselves, so that a
// passage gives the same ones wherever it stands. Case, digits, punctuation and links play no part.
std::vector<Fingerprint> fingerprints_of(std::string_view text);

// A name or a domain's label as a hurried reader takes it in: "PayPaI", "pay-pa1" and Cyrillic
// "раураl" have one outline.
std::string outline_of(std::string_view name);

// Whether a display name and a domain's label name the same thing, as "First Bank Alerts" and
// "firstbank" do.
bool names_brand(std::string_view name, std::string_view brand);

// A word that any organisation may put in its name or address: "Support", "info", "Kundenservice".
bool is_role_word(std::string_view word);

// One letter is added, dropped, changed or swapped with the next.
bool is_one_typo_apart(std::string_view a, std::string_view b);

}  // namespace nearword
