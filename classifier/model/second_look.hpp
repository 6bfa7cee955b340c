// A second opinion on mail that the model is unsure of. A sentence encoder reads the message's
// opening, and the labelled messages that are most like it vote.
//
// It belongs to one model and one encoder. It is immutable, and threads may share it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/files/sealed_file.hpp"
#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"
#include "classifier/vectors/search.hpp"

namespace nearword {

class Encoder;

// Empty if the message has no text to read.
std::string opening_of(const Message& message);
std::vector<float> encode_opening(const Encoder& encoder, std::string_view opening);

struct LookSample {
    Label label = Label::ham;
    double out_of_fold = 0;  // the model's log-odds
    std::string identity;
    std::string subject;
    std::string opening;
};

class SecondLook {
public:
    static constexpr std::string_view evidence_group = "second look";
    static constexpr std::size_t voters = 5;        // of each class
    static constexpr std::size_t min_samples = 10;  // of each class

    // Around the default spam threshold: where a second opinion can change the answer.
    static constexpr bool is_unsure(double log_odds) { return log_odds > -1 && log_odds < 5; }

    // Encodes on all cores, except the openings that `earlier` (which may be null) has.
    // There must be min_samples of each class.
    static std::string learn(std::vector<LookSample> samples, const Encoder& encoder,
                             const SecondLook* earlier);

    // Throws Failure for a damaged file or another format version.
    explicit SecondLook(const Path& path);

    [[nodiscard]] std::string_view encoder() const;  // its fingerprint

    // `embedding` is from encode_opening(). The evidence is the change in the score, and the most
    // similar ham and spam by identity. A subject that is stored would outlive its erasure.
    enum class Detail { none, identities, subjects };
    void apply(std::span<const float> embedding, Verdict& verdict, Detail detail) const;

    // For a log line: the change in the score, or why there was none. Empty if it was not tried.
    static std::string summary_of(const Verdict& verdict);

private:
    struct Header {
        std::uint32_t dimensions = 0;
        std::uint32_t ham = 0;  // these rows come first
        float slope = 0;        // from the vote to log-odds
        float bias = 0;
        float share = 0;  // of the blended score
    };
    struct Entry {
        std::uint64_t opening = 0;  // its hash
        std::array<char, 32> identity{};
        std::array<char, 64> subject{};
    };

    SealedFile file_;
    Header header_;
    std::span<const Entry> entries_;
    QuantisedRows rows_;
};

}  // namespace nearword
