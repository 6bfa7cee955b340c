#include "classifier/vectors/table.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include <fmt/core.h>
#include <unicode/uchar.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/float_table.hpp"

namespace nearword {
namespace {

constexpr FileFormat table_format{"NWVECTOR", 1, "vector table"};

enum Section : std::size_t {
    shape_section = Vocabulary::section_count,
    source_section,
    values_section,
    unit_scales_section,
    source_scales_section,
};

struct Row {
    Token token;
    std::size_t source_row;
};

std::string in_lower_case(std::string_view text) {
    std::string lower;
    while (!text.empty())
        append_character(lower, u_tolower(static_cast<UChar32>(take_character(text))));
    return lower;
}

// Tokenizers list their alphabet before their commonest words; here it goes after the words.
int group_of(const Token& token, Splitting splitting) {
    if (token.continues || token.text.empty()) return 2;
    std::string_view rest = token.text;
    take_character(rest);
    return rest.empty() && splitting != Splitting::whole_words ? 1 : 0;
}

// One row for each token in lower case. Of "Free" and "free", the one that is already lower
// case gives the vector and the earlier gives the place.
std::vector<Row> rows_of(const FloatTable& source) {
    std::vector<Row> rows;
    std::array<std::unordered_map<std::string, std::size_t>, 2> places;
    for (std::size_t index = 0; index < source.tokens.size(); ++index) {
        Token token = source.tokens[index];
        token.text = in_lower_case(token.text);
        if (token.text.size() > Vocabulary::max_word_bytes) continue;
        const auto [place, is_new] = places[token.continues].try_emplace(token.text, rows.size());
        if (is_new) {
            rows.push_back({std::move(token), index});
        } else if (token.text == source.tokens[index].text &&
                   token.text != source.tokens[rows[place->second].source_row].text) {
            rows[place->second] = {std::move(token), index};
        }
    }
    std::ranges::stable_sort(
        rows, {}, [&](const Row& row) { return group_of(row.token, source.rules.splitting); });
    return rows;
}

// What the bytes are multiplied by to give the vector back. Whole numbers that fit, such as
// counts, are stored as they are.
float pack(std::span<const float> vector, std::span<std::int8_t> values) {
    const auto fits = [](float value) {
        return std::abs(value) <= 127 && value == std::trunc(value);
    };
    if (std::ranges::all_of(vector, fits)) {
        std::ranges::copy(vector, values.begin());
        return 1;
    }
    const double square = std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0);
    return static_cast<float>(quantise(vector, values) * std::sqrt(square));
}

}  // namespace

std::shared_ptr<const VectorTable> VectorTable::open(const Path& path) {
    return std::make_shared<VectorTable>(SealedFile::open(table_format, path));
}

std::shared_ptr<const VectorTable> VectorTable::adopt(std::string bytes) {
    return std::make_shared<VectorTable>(SealedFile::adopt(table_format, std::move(bytes)));
}

bool VectorTable::is_table(std::string_view start_of_file) {
    return start_of_file.starts_with(table_format.magic);
}

std::shared_ptr<const VectorTable> VectorTable::build(const FloatTable& source) {
    assert(source.values.size() == source.tokens.size() * source.dimensions);
    if (source.dimensions == 0 || source.dimensions > max_dimensions) {
        throw Failure(Exit::bad_data,
                      fmt::format("{}: {} dimensions, but a table holds 1 to {}", source.source,
                                  source.dimensions, max_dimensions));
    }
    const std::size_t padded =
        (source.dimensions + dimension_multiple - 1) / dimension_multiple * dimension_multiple;
    std::array<Shape, 1> shape{
        {{static_cast<std::uint32_t>(padded), static_cast<std::uint32_t>(source.dimensions), 0}}};

    std::vector<Row> rows = rows_of(source);
    std::vector<std::int8_t> values(rows.size() * padded);
    std::vector<float> unit_scales;
    std::vector<float> source_scales;
    std::vector<Token> tokens;
    for (Row& row : rows) {
        const auto packed = std::span(values).subspan(tokens.size() * padded, source.dimensions);
        source_scales.push_back(pack(source.row(row.source_row), packed));
        unit_scales.push_back(scale_of(packed));
        if (group_of(row.token, source.rules.splitting) < 2) ++shape[0].words;
        tokens.push_back(std::move(row.token));
    }

    const std::vector<std::string> vocabulary = Vocabulary::sections_of(source.rules, tokens);
    std::vector<std::string_view> sections(vocabulary.begin(), vocabulary.end());
    sections.insert(sections.end(), {bytes_of(shape), source.source, bytes_of(values),
                                     bytes_of(unit_scales), bytes_of(source_scales)});
    return std::make_shared<VectorTable>(
        SealedFile::adopt(table_format, seal(table_format, sections)));
}

VectorTable::VectorTable(SealedFile file)
    : file_(std::move(file)),
      vocabulary_(file_),
      fingerprint_(to_hex(file_.checksum())),
      source_(file_.section(source_section)),
      values_(file_.array<std::int8_t>(values_section)),
      unit_scales_(file_.array<float>(unit_scales_section)),
      source_scales_(file_.array<float>(source_scales_section)) {
    file_.require(file_.array<Shape>(shape_section).size() == 1, "the table has no shape");
    shape_ = file_.array<Shape>(shape_section).front();
    const std::size_t rows = vocabulary_.size();
    file_.require(dimensions() > 0 && dimensions() <= max_dimensions &&
                      dimensions() % dimension_multiple == 0 &&
                      unpadded_dimensions() <= dimensions() && word_count() <= rows &&
                      values_.size() == rows * dimensions() && unit_scales_.size() == rows &&
                      source_scales_.size() == rows,
                  "the table's sections do not fit together");
}

std::optional<std::uint32_t> VectorTable::row_of(std::string_view word) const {
    return word.empty() ? std::nullopt : vocabulary_.find(word);
}

std::optional<std::uint32_t> VectorTable::row_of_any_spelling(std::string_view word) const {
    if (const auto row = row_of(in_lower_case(word))) return row;
    std::array<std::uint32_t, 2> room{};
    const auto ids = vocabulary_.tokenize(word, room);
    return ids.size() == 1 && ids[0] < word_count() ? std::optional(ids[0]) : std::nullopt;
}

QuantisedRows VectorTable::word_rows() const {
    return {values_.first(word_count() * dimensions()), unit_scales_.first(word_count()),
            dimensions()};
}

std::span<const std::int8_t> VectorTable::values_of(std::uint32_t row) const {
    return values_.subspan(row * dimensions(), dimensions());
}

void VectorTable::read_row(std::uint32_t row, std::span<float> vector) const {
    dequantise(values_of(row), source_scales_[row], vector);
}

bool VectorTable::embed(std::string_view word, std::span<float> unit_vector) const {
    return embed_unscaled(word, unit_vector) && normalise(unit_vector);
}

bool VectorTable::embed_unscaled(std::string_view word, std::span<float> vector) const {
    if (const auto row = row_of(word)) {
        read_row(*row, vector);
        return true;
    }
    std::array<std::uint32_t, 32> room;  // later pieces of so long a word would add only noise
    const auto pieces = vocabulary_.tokenize(shortened(word, Vocabulary::max_word_bytes), room);
    const auto known =
        std::ranges::count_if(pieces, [](auto id) { return id != Vocabulary::unknown; });
    std::ranges::fill(vector, 0.0F);
    for (const std::uint32_t id : pieces) {
        if (id != Vocabulary::unknown)
            add_scaled(vector, source_scales_[id] / static_cast<float>(known), values_of(id));
    }
    return known > 0;
}

}  // namespace nearword
