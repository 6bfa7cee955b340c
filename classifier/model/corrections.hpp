// The overlay that makes a correction count before the next training.
//
// It remembers a sketch of each corrected message and moves the score of mail that is nearly the
// same. Other mail keeps its score to the last bit, so a correction can do no wider harm.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "classifier/files/sealed_file.hpp"
#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

inline constexpr std::size_t max_corrections = 500;

// One-permutation MinHash of a message's words. Sender, date and Message-ID play no part.
struct Sketch {
    std::uint64_t exact = 0;                 // of the whole content
    std::array<std::uint16_t, 128> least{};  // the least hash in each bin; 0 if it is empty

    static Sketch of(const Message& message);

    // Estimates the Jaccard index, from 0 to 1.
    [[nodiscard]] double likeness(const Sketch& other) const;
};

struct Correction {
    Sketch sketch;
    double log_odds = 0;  // that a copy is to reach; above zero for spam
};

class Corrections {
public:
    // Newest first: of two that match equally well, the first counts.
    static std::string seal(std::span<const Correction> corrections);

    // Throws Failure for a damaged file or another format version.
    explicit Corrections(const Path& path);

    [[nodiscard]] std::size_t size() const { return corrections_.size(); }

    // What it changes, it adds to the evidence if that is wanted.
    void apply(const Message& message, Verdict& verdict, bool with_evidence) const;

private:
    SealedFile file_;
    std::span<const Correction> corrections_;
};

}  // namespace nearword
