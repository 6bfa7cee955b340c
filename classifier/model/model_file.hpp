// The layout of a model: a sealed file whose sections are these arrays, in this order.
//
// Terms are stored as hashes. Only the anchors are spelled out, and those were given by the
// operator, are starter words or were seen in at least three messages.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include "classifier/files/sealed_file.hpp"
#include "classifier/model/calibration.hpp"
#include "classifier/model/near_words.hpp"

namespace nearword {

// Any change to how a message becomes terms needs a new version too.
inline constexpr FileFormat model_format{"NEARWMDL", 2, "model", 1};

// Sixteen bits a weight keep the tables in the processor's cache.
class PackedWeights {
public:
    PackedWeights() = default;
    explicit PackedWeights(const Weights& weights)
        : margin_(pack(weights.margin)), log_ratio_(pack(weights.log_ratio)) {}
    [[nodiscard]] Weights get() const { return {margin_ * step, log_ratio_ * step}; }

    // Of their bits in a HashIndex. By shifts, which the compiler can do for many at once.
    static Weights unpack(std::uint32_t bits) {
        return {(static_cast<std::int32_t>(bits << 16U) >> 16) * step,
                (static_cast<std::int32_t>(bits) >> 16) * step};
    }

private:
    static constexpr float step = 1.0F / 2048;
    static std::int16_t pack(float value) {
        return static_cast<std::int16_t>(
            std::lround(std::clamp(value / step, -32000.0F, 32000.0F)));
    }
    std::int16_t margin_ = 0;
    std::int16_t log_ratio_ = 0;
};

struct WordEntry {
    PackedWeights own;
    PackedWeights borrowed;
    std::uint16_t via = no_anchor;
};

struct ModelSummary {
    std::uint32_t ham = 0;
    std::uint32_t spam = 0;
    std::uint32_t learned_words = 0;
    std::uint32_t established = 0;
    std::uint32_t dimensions = 0;
    float chance = 0;
    float margin_offset = 0;
    float ratio_offset = 0;
    Calibration calibration;
};

struct ModelParts {
    ModelSummary summary;
    std::string_view vectors;                // the table's fingerprint
    std::span<const std::uint64_t> lexicon;  // a HashIndex of numbers in `words`
    std::span<const std::uint64_t> anagrams;
    std::span<const WordEntry> words;
    std::span<const std::uint64_t> terms;  // a HashIndex of the other terms' PackedWeights
    std::span<const Anchor> anchors;       // the most telling first
    std::string_view anchor_text;
    std::span<const std::int8_t> anchor_rows;
    std::span<const float> anchor_scales;
    std::span<const float> margin_direction;
    std::span<const float> ratio_direction;
    std::span<const std::uint8_t> in_ham;          // a bit for each of `words`; or empty
    std::span<const std::uint64_t> starter_terms;  // a HashIndex of PackedWeights; or empty

    [[nodiscard]] std::string_view anchor_word(std::size_t anchor) const;
    [[nodiscard]] QuantisedRows quantised_anchors() const;
    [[nodiscard]] NearWords near_words() const;
};

std::string write_model(const ModelParts& parts);

// Views of the file. One of format 1 keeps its weights, and lacks what later formats added.
ModelParts read_model(const SealedFile& file);

}  // namespace nearword
