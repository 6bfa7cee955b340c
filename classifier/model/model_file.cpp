#include "classifier/model/model_file.hpp"

namespace nearword {
namespace {

// Not NaN, and not so large that a score could overflow.
bool has_sound_numbers(const ModelParts& parts) {
    const auto sound = [](const auto& values) {
        return std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e9; });
    };
    const ModelSummary& summary = parts.summary;
    return sound(std::array{summary.offset, summary.blend.bias}) && std::abs(summary.chance) < 1 &&
           sound(summary.blend.factors.values()) && sound(summary.signals) &&
           sound(parts.anchor_scales) && sound(parts.spam_direction) &&
           std::ranges::all_of(parts.anchors, [&](const Anchor& anchor) {
               return sound(
                   std::array{anchor.lent.margin, anchor.lent.log_ratio, anchor.log_ratio});
           });
}

}  // namespace

std::string_view ModelParts::anchor_word(std::size_t anchor) const {
    const std::size_t start = anchor == 0 ? 0 : anchors[anchor - 1].text_end;
    return anchor_text.substr(start, anchors[anchor].text_end - start);
}

NearWords ModelParts::near_words() const {
    return {anchors,
            {anchor_rows, anchor_scales, summary.dimensions},
            summary.chance,
            spam_direction,
            summary.offset};
}

std::string write_model(const ModelParts& parts) {
    return seal(model_format,
                {bytes_of(std::span(&parts.summary, 1)), parts.vectors, bytes_of(parts.lexicon),
                 bytes_of(parts.anagrams), bytes_of(parts.words), bytes_of(parts.terms),
                 bytes_of(parts.anchors), parts.anchor_text, bytes_of(parts.anchor_rows),
                 bytes_of(parts.anchor_scales), bytes_of(parts.spam_direction)});
}

ModelParts read_model(const SealedFile& file) {
    const auto summary = file.array<ModelSummary>(0);
    file.require(summary.size() == 1, "the summary is missing");
    const ModelParts parts{summary[0],
                           file.section(1),
                           file.array<std::uint64_t>(2),
                           file.array<std::uint64_t>(3),
                           file.array<WordEntry>(4),
                           file.array<std::uint64_t>(5),
                           file.array<Anchor>(6),
                           file.section(7),
                           file.array<std::int8_t>(8),
                           file.array<float>(9),
                           file.array<float>(10)};
    const std::size_t dimensions = parts.summary.dimensions;
    const std::size_t rows = dimensions == 0 ? 0 : parts.anchors.size();
    file.require(
        HashIndex::can_read(parts.lexicon) && HashIndex::can_read(parts.terms) &&
            parts.anagrams.size() == AnagramFilter::size && parts.anchors.size() < no_anchor &&
            parts.anchor_scales.size() == rows && parts.anchor_rows.size() == rows * dimensions &&
            parts.spam_direction.size() == dimensions &&
            parts.vectors.empty() == (dimensions == 0) &&
            std::ranges::is_sorted(parts.anchors, {}, &Anchor::text_end) &&
            (parts.anchors.empty() || parts.anchors.back().text_end == parts.anchor_text.size()),
        "its sections do not fit together");
    file.require(has_sound_numbers(parts), "it holds a number that cannot be used");
    return parts;
}

}  // namespace nearword
