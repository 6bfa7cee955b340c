#include "classifier/vectors/encoder/distil.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "classifier/support/parallel.hpp"
#include "classifier/vectors/encoder/encoder.hpp"

namespace nearword {
namespace {

constexpr std::size_t rows_per_batch = 64;
constexpr std::size_t max_pieces = 8;  // a word of more is a code or a run of letters

// Rows with the same number of tokens, so that none needs padding.
struct Batch {
    std::vector<std::size_t> rows;
    std::vector<std::uint32_t> ids;
};

class Batches {
public:
    void add(std::size_t row, std::span<const std::uint32_t> ids) {
        const auto [open, is_new] = open_.try_emplace(ids.size(), all.size());
        if (is_new) all.emplace_back();
        Batch& batch = all[open->second];
        batch.rows.push_back(row);
        batch.ids.insert(batch.ids.end(), ids.begin(), ids.end());
        if (batch.rows.size() == rows_per_batch) open_.erase(open);
    }

    std::vector<Batch> all;

private:
    std::map<std::size_t, std::size_t> open_;  // by length
};

}  // namespace

FloatTable distil(const Encoder& encoder, std::span<const std::string> words,
                  const std::function<void(double)>& progress) {
    const Vocabulary& vocabulary = encoder.vocabulary();
    FloatTable table{.source = fmt::format("distilled from {}", encoder.source()),
                     .dimensions = encoder.dimensions(),
                     .rules = vocabulary.rules()};
    Batches batches;
    for (std::uint32_t id = 0; id < vocabulary.size(); ++id) {
        if (vocabulary.text(id).empty()) continue;
        batches.add(table.tokens.size(), std::array{id});
        table.tokens.push_back(vocabulary.token(id));
    }
    for (const std::string& word : words) {
        std::array<std::uint32_t, max_pieces + 1> room{};
        const auto ids = vocabulary.tokenize(word, room);
        if (ids.size() < 2 || ids.size() > max_pieces) continue;
        batches.add(table.tokens.size(), ids);
        table.tokens.push_back({word});
    }

    table.values.resize(table.tokens.size() * table.dimensions);
    parallel_for(batches.all.size(), [&](std::size_t index) {
        const Batch& batch = batches.all[index];
        const std::vector<float> vectors = encoder.encode_tokens(batch.ids, batch.rows.size());
        for (std::size_t at = 0; at < batch.rows.size(); ++at) {
            std::copy_n(&vectors[at * table.dimensions], table.dimensions,
                        table.row(batch.rows[at]).begin());
        }
        progress(static_cast<double>(index + 1) / static_cast<double>(batches.all.size()));
    });
    return table;
}

}  // namespace nearword
