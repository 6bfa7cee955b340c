// Word vectors from any source: immutable, memory-mapped and safe to share between threads.
//
// A row is a byte a dimension. Whole words come first, in lower case and the commonest first;
// the pieces that other words are built from follow them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "classifier/files/sealed_file.hpp"
#include "classifier/vectors/search.hpp"
#include "classifier/vectors/vocabulary.hpp"

namespace nearword {

struct FloatTable;

class VectorTable {
public:
    // These throw Failure for a damaged file or another format version.
    static std::shared_ptr<const VectorTable> open(const Path& path);
    static std::shared_ptr<const VectorTable> adopt(std::string bytes);
    static bool is_table(std::string_view start_of_file);
    static std::shared_ptr<const VectorTable> build(const FloatTable& source);
    explicit VectorTable(SealedFile file);

    // Of the content. Vectors with different fingerprints must never be compared.
    [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
    [[nodiscard]] std::string_view source() const { return source_; }  // for people
    [[nodiscard]] std::string_view bytes() const { return file_.bytes(); }
    [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

    // Padded with zeros to a multiple of dimension_multiple; at most max_dimensions.
    [[nodiscard]] std::size_t dimensions() const { return shape_.dimensions; }
    [[nodiscard]] std::size_t unpadded_dimensions() const { return shape_.unpadded_dimensions; }

    [[nodiscard]] std::size_t word_count() const { return shape_.words; }
    [[nodiscard]] std::string_view word(std::uint32_t row) const { return vocabulary_.text(row); }
    [[nodiscard]] std::optional<std::uint32_t> row_of(std::string_view word) const;
    // For a word as someone typed it: in any case, and with accents that the table drops.
    [[nodiscard]] std::optional<std::uint32_t> row_of_any_spelling(std::string_view word) const;
    [[nodiscard]] bool is_whole_word(std::string_view word) const {
        return row_of(word).has_value();
    }
    [[nodiscard]] QuantisedRows word_rows() const;

    // Fills dimensions() floats with the direction of a lower-case word: its own row, or the sum
    // of its pieces. False if it has neither. It allocates nothing.
    bool embed(std::string_view word, std::span<float> unit_vector) const;

    // The same at the length that the source gave it, for Euclidean and L1 distances.
    bool embed_unscaled(std::string_view word, std::span<float> vector) const;
    void read_row(std::uint32_t row, std::span<float> vector) const;

private:
    struct Shape {
        std::uint32_t dimensions;
        std::uint32_t unpadded_dimensions;
        std::uint32_t words;
    };

    [[nodiscard]] std::span<const std::int8_t> values_of(std::uint32_t row) const;

    SealedFile file_;
    Vocabulary vocabulary_;
    std::string fingerprint_;
    std::string_view source_;
    Shape shape_{};
    std::span<const std::int8_t> values_;
    std::span<const float> unit_scales_;
    std::span<const float> source_scales_;
};

}  // namespace nearword
