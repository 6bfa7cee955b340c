#include "classifier/model/second_look.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <unordered_map>

#include <fmt/core.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/support/parallel.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/encoder/encoder.hpp"

namespace nearword {
namespace {

constexpr FileFormat look_format{"NWSECOND", 1, "second look"};
enum Section : std::size_t {
    header_section,
    encoder_section,
    entries_section,
    values_section,
    scales_section
};

constexpr std::string_view shift_feature = "read in context";

constexpr std::size_t opening_tokens = 64;  // time is proportional to this
constexpr std::size_t opening_bytes = 4096;

// Few samples are unsure ones, so the share starts here and needs evidence to move.
constexpr double usual_share = 0.3;
constexpr double share_stiffness = 20;

struct Vote {
    double margin = 0;                 // how much more like the nearest spam than the nearest ham
    std::array<Neighbour, 2> nearest;  // ham, spam
};

// The row `absent` does not vote.
Vote vote_on(std::span<const float> embedding, const QuantisedRows& rows, std::size_t ham,
             std::size_t absent = Neighbour::none) {
    Vote vote;
    for (const bool spam : {false, true}) {
        const std::size_t first = spam ? ham : 0;
        const std::size_t count = spam ? rows.scales.size() - ham : ham;
        std::vector<Neighbour> nearest(SecondLook::voters + 1);
        find_nearest({rows.values.subspan(first * rows.dimensions, count * rows.dimensions),
                      rows.scales.subspan(first, count), rows.dimensions},
                     embedding, nearest);
        for (Neighbour& neighbour : nearest) neighbour.row += first;
        std::erase_if(nearest, [&](const Neighbour& neighbour) { return neighbour.row == absent; });
        nearest.resize(SecondLook::voters);
        for (const Neighbour& neighbour : nearest)
            vote.margin += (spam ? neighbour.cosine : -neighbour.cosine) / SecondLook::voters;
        vote.nearest.at(spam ? 1 : 0) = nearest.front();
    }
    return vote;
}

struct Blending {
    double slope = 0;
    double bias = 0;
    double share = 0;
};

// The votes are put on the model's scale: each class gets the mean score that the model gave it.
Blending calibrate(const std::vector<LookSample>& samples, const std::vector<double>& margins,
                   std::size_t ham) {
    std::array<double, 2> margin{};
    std::array<double, 2> score{};
    for (std::size_t row = 0; row < samples.size(); ++row) {
        const std::size_t side = row < ham ? 0 : 1;
        const auto count = static_cast<double>(row < ham ? ham : samples.size() - ham);
        margin.at(side) += margins[row] / count;
        score.at(side) += samples[row].out_of_fold / count;
    }
    if (margin[1] - margin[0] < 1e-3 || score[1] <= score[0]) return {};  // the votes tell nothing
    const double slope = (score[1] - score[0]) / (margin[1] - margin[0]);
    return {slope, score[0] - slope * margin[0], usual_share};
}

// The share with the least log loss on the unsure samples. Neither opinion had seen its sample.
Blending blending_for(const std::vector<LookSample>& samples, const std::vector<double>& margins,
                      std::size_t ham) {
    Blending blending = calibrate(samples, margins, ham);
    if (blending.share == 0) return blending;
    const auto loss = [&](int percent) {
        const double share = percent / 100.0;
        double sum = share_stiffness * (share - usual_share) * (share - usual_share);
        for (std::size_t row = 0; row < samples.size(); ++row) {
            const double first = samples[row].out_of_fold;
            if (!SecondLook::is_unsure(first)) continue;
            const double both =
                std::lerp(first, blending.slope * margins[row] + blending.bias, share);
            sum += std::log1p(std::exp(row < ham ? both : -both));
        }
        return sum;
    };
    int best = 0;
    for (int percent = 5; percent <= 80; percent += 5)
        best = std::ranges::min(best, percent, {}, loss);
    blending.share = best / 100.0;
    return blending;
}

std::string_view text_of(std::span<const char> padded) {
    return {padded.data(), strnlen(padded.data(), padded.size())};
}

}  // namespace

std::string opening_of(const Message& message) {
    const std::string both = fmt::format("{}\n{}", shortened(message.subject, opening_bytes),
                                         shortened(message.text, opening_bytes));
    return std::string(trimmed(both));
}

std::vector<float> encode_opening(const Encoder& encoder, std::string_view opening) {
    return encoder.encode(opening, opening_tokens);
}

std::string SecondLook::learn(std::vector<LookSample> samples, const Encoder& encoder,
                              const SecondLook* earlier) {
    std::ranges::sort(samples, {}, [](const LookSample& sample) {
        return std::tie(sample.label, sample.identity);
    });
    const std::size_t ham = std::ranges::count(samples, Label::ham, &LookSample::label);
    assert(ham >= min_samples && samples.size() - ham >= min_samples);
    const std::size_t size = encoder.dimensions();

    std::unordered_map<std::uint64_t, const std::int8_t*> known;
    if (earlier != nullptr && earlier->encoder() == encoder.fingerprint()) {
        for (std::size_t row = 0; row < earlier->entries_.size(); ++row)
            known[earlier->entries_[row].opening] = &earlier->rows_.values[row * size];
    }
    std::vector<Entry> entries(samples.size());
    std::vector<std::int8_t> values(samples.size() * size);
    std::vector<float> scales(samples.size());
    const auto values_of = [&](std::size_t row) {
        return std::span(values).subspan(row * size, size);
    };
    parallel_for(samples.size(), [&](std::size_t row) {
        Entry& entry = entries[row];
        entry.opening = hash_of(samples[row].opening);
        samples[row].identity.copy(entry.identity.data(), entry.identity.size());
        std::ranges::copy(shortened(samples[row].subject, entry.subject.size()),
                          entry.subject.begin());
        if (const auto found = known.find(entry.opening); found != known.end()) {
            std::copy_n(found->second, size, values_of(row).begin());
        } else {
            quantise(encode_opening(encoder, samples[row].opening), values_of(row));
        }
        scales[row] = scale_of(values_of(row));
    });

    std::vector<double> margins(samples.size());
    parallel_for(samples.size(), [&](std::size_t row) {
        std::vector<float> embedding(size);
        dequantise(values_of(row), scales[row], embedding);
        margins[row] = vote_on(embedding, {values, scales, size}, ham, row).margin;
    });
    const auto [slope, bias, share] = blending_for(samples, margins, ham);
    const std::array header{Header{static_cast<std::uint32_t>(size),
                                   static_cast<std::uint32_t>(ham), static_cast<float>(slope),
                                   static_cast<float>(bias), static_cast<float>(share)}};
    return seal(look_format, {bytes_of(header), encoder.fingerprint(), bytes_of(entries),
                              bytes_of(values), bytes_of(scales)});
}

SecondLook::SecondLook(const Path& path)
    : file_(SealedFile::open(look_format, path)), entries_(file_.array<Entry>(entries_section)) {
    file_.require(file_.array<Header>(header_section).size() == 1, "it has no header");
    header_ = file_.array<Header>(header_section).front();
    rows_ = {file_.array<std::int8_t>(values_section), file_.array<float>(scales_section),
             header_.dimensions};
    file_.require(header_.ham >= min_samples && header_.ham + min_samples <= entries_.size() &&
                      rows_.scales.size() == entries_.size() &&
                      rows_.values.size() == entries_.size() * rows_.dimensions,
                  "its sections do not fit together");
}

std::string_view SecondLook::encoder() const { return file_.section(encoder_section); }

std::string SecondLook::summary_of(const Verdict& verdict) {
    const auto piece = std::ranges::find(verdict.evidence, evidence_group, &Evidence::group);
    if (piece == verdict.evidence.end()) return {};
    return piece->feature == shift_feature ? fmt::format("{:+.2f}", piece->weight) : piece->feature;
}

void SecondLook::apply(std::span<const float> embedding, Verdict& verdict, Detail detail) const {
    file_.require(embedding.size() == rows_.dimensions, "it was made with another encoder");
    const Vote vote = vote_on(embedding, rows_, header_.ham);
    const double shift =
        header_.share * (header_.slope * vote.margin + header_.bias - verdict.log_odds);
    verdict.log_odds += shift;
    if (detail == Detail::none) return;

    const std::string group(evidence_group);
    verdict.evidence.push_back({group, std::string(shift_feature), shift});
    for (const Neighbour& neighbour : vote.nearest) {
        const Entry& entry = entries_[neighbour.row];
        std::string likeness =
            fmt::format("{:.2f} like {} {}", neighbour.cosine,
                        name_of(neighbour.row < header_.ham ? Label::ham : Label::spam),
                        text_of(entry.identity));
        if (detail == Detail::subjects) likeness += fmt::format(" ({})", text_of(entry.subject));
        verdict.evidence.push_back({group, likeness});
    }
    std::ranges::stable_sort(verdict.evidence, {},
                             [](const Evidence& piece) { return -std::abs(piece.weight); });
}

}  // namespace nearword
