#include "classifier/model/model_file.hpp"

namespace nearword {
namespace {

// Not NaN, and not so large that a score could overflow.
bool has_sound_numbers(const ModelParts& parts) {
    const auto sound = [](const auto& values) {
        return std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e9; });
    };
    const ModelSummary& summary = parts.summary;
    using Floats = std::array<float, sizeof(Calibration) / sizeof(float)>;
    return sound(std::array{summary.margin_offset, summary.ratio_offset}) &&
           std::abs(summary.chance) < 1 && sound(std::bit_cast<Floats>(summary.calibration)) &&
           sound(parts.anchor_scales) && sound(parts.margin_direction) &&
           sound(parts.ratio_direction) &&
           std::ranges::all_of(parts.anchors, [&](const Anchor& anchor) {
               return sound(
                   std::array{anchor.lent.margin, anchor.lent.log_ratio, anchor.log_ratio});
           });
}

template <class Summary>
Summary summary_in(const SealedFile& file) {
    const auto summary = file.array<Summary>(0);
    file.require(summary.size() == 1, "the summary is missing");
    return summary[0];
}

ModelSummary summary_of_format_1(const SealedFile& file) {
    struct Stored {
        std::uint32_t ham, spam, learned_words, established, dimensions;
        float chance, offset;
        Blend blend;
        std::array<float, 9> signals;
    };
    const auto old = summary_in<Stored>(file);
    ModelSummary summary{old.ham,        old.spam,   old.learned_words, old.established,
                         old.dimensions, old.chance, old.offset};
    summary.calibration = {.site = old.blend, .identity = old.ham + old.spam > 0 ? 0.5F : 0};
    std::ranges::copy(old.signals, summary.calibration.signals.begin());
    return summary;
}

}  // namespace

std::string_view ModelParts::anchor_word(std::size_t anchor) const {
    const std::size_t start = anchor == 0 ? 0 : anchors[anchor - 1].text_end;
    return anchor_text.substr(start, anchors[anchor].text_end - start);
}

QuantisedRows ModelParts::quantised_anchors() const {
    return {anchor_rows, anchor_scales, summary.dimensions};
}

NearWords ModelParts::near_words() const {
    return {anchors,
            {margin_direction, summary.margin_offset},
            {ratio_direction, summary.ratio_offset}};
}

std::string write_model(const ModelParts& parts) {
    return seal(
        model_format,
        {bytes_of(std::span(&parts.summary, 1)), parts.vectors, bytes_of(parts.lexicon),
         bytes_of(parts.anagrams), bytes_of(parts.words), bytes_of(parts.terms),
         bytes_of(parts.anchors), parts.anchor_text, bytes_of(parts.anchor_rows),
         bytes_of(parts.anchor_scales), bytes_of(parts.margin_direction),
         bytes_of(parts.ratio_direction), bytes_of(parts.in_ham), bytes_of(parts.starter_terms)});
}

ModelParts read_model(const SealedFile& file) {
    const bool is_first = file.version() == 1;
    ModelParts parts{is_first ? summary_of_format_1(file) : summary_in<ModelSummary>(file),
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
    if (!is_first) {
        parts.ratio_direction = file.array<float>(11);
        parts.in_ham = file.array<std::uint8_t>(12);
        parts.starter_terms = file.array<std::uint64_t>(13);
    }
    const std::size_t dimensions = parts.summary.dimensions;
    const std::size_t rows = dimensions == 0 ? 0 : parts.anchors.size();
    file.require(
        HashIndex::can_read(parts.lexicon) && HashIndex::can_read(parts.terms) &&
            dimensions % dimension_multiple == 0 && dimensions <= max_dimensions &&
            parts.anagrams.size() == AnagramFilter::size && parts.anchors.size() < no_anchor &&
            parts.anchor_scales.size() == rows && parts.anchor_rows.size() == rows * dimensions &&
            parts.margin_direction.size() == dimensions &&
            (parts.ratio_direction.empty() || parts.ratio_direction.size() == dimensions) &&
            (parts.in_ham.empty() || parts.in_ham.size() * 8 >= parts.words.size()) &&
            (parts.starter_terms.empty() || HashIndex::can_read(parts.starter_terms)) &&
            parts.vectors.empty() == (dimensions == 0) &&
            std::ranges::is_sorted(parts.anchors, {}, &Anchor::text_end) &&
            (parts.anchors.empty() || parts.anchors.back().text_end == parts.anchor_text.size()),
        "its sections do not fit together");
    file.require(has_sound_numbers(parts), "it holds a number that cannot be used");
    return parts;
}

}  // namespace nearword
