// Whether a message is signed by its author's site, in two steps with DNS between them.
//
// Only signatures aligned with From are looked at, since no other can prove who wrote. All that
// needs no key is checked first, so an altered message causes no look-up.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/senders/dkim/signature.hpp"
#include "daemon/senders/dns/answer.hpp"

namespace nearword::dkim {

inline constexpr std::size_t max_signatures = 16;  // that are read
inline constexpr std::size_t max_keys = 3;         // aligned signatures that are checked
inline constexpr std::size_t max_fields = 1000;    // a message with more headers proves nothing

// Of several signatures, the one whose outcome comes last here counts.
enum class Outcome {
    absent,
    partial,  // it leaves out some of the body, or a header that the reader sees
    expired,
    no_key,
    broken,
    weak_key,  // it holds, but the key is too short or marked as a test
    dns_failed,
    valid,
};

// "the signature is broken"
std::string_view description_of(Outcome outcome);

struct Result {
    Outcome outcome = Outcome::absent;
    std::string domain;  // the signer's
};

class Verification {
public:
    // It keeps no view of `raw`.
    Verification(std::string_view raw, std::string_view author_site, std::int64_t now);

    [[nodiscard]] std::vector<dns::Question> questions() const;
    [[nodiscard]] Result result(const dns::Answers& answers) const;

private:
    struct Candidate {
        Signature signature;
        std::string header_hash;
    };

    std::vector<Candidate> candidates_;
    Result otherwise_;
};

}  // namespace nearword::dkim
