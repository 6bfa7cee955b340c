#include "classifier/vectors/sources/static_model.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "classifier/support/failure.hpp"
#include "classifier/vectors/search.hpp"
#include "classifier/vectors/sources/safetensors.hpp"
#include "classifier/vectors/sources/tokenizer_file.hpp"

namespace nearword {
namespace {

using Tensors = std::map<std::string, Tensor>;

[[noreturn]] void refuse(const std::string& name, const std::string& cause) {
    throw Failure(Exit::bad_data, fmt::format("{}: {}", name, cause));
}

const Tensor& find_embeddings(const Tensors& tensors, const std::string& name) {
    for (const auto& [key, tensor] : tensors) {
        if (key != "embeddings" && key != "embedding.weight" &&
            !key.ends_with("word_embeddings.weight")) {
            continue;
        }
        if (tensor.shape.size() == 2 && tensor.shape[1] > 0 && tensor.shape[1] <= max_dimensions)
            return tensor;
        refuse(name, fmt::format("tensor {} has the shape [{}], not rows of 1 to {} numbers", key,
                                 fmt::join(tensor.shape, ", "), max_dimensions));
    }
    refuse(name, "no tensor is named embeddings, embedding.weight or word_embeddings.weight");
}

// Model2Vec may give each token a weight, and the row that it shares with others.
std::vector<float> for_each_token(const Tensors& tensors, const std::string& key,
                                  std::size_t tokens, const std::string& name) {
    const auto found = tensors.find(key);
    if (found == tensors.end()) return {};
    std::vector<float> values(tokens);
    if (found->second.shape != std::vector{tokens} || !found->second.read(0, values))
        refuse(name, fmt::format("tensor {} does not hold a number for each token", key));
    return values;
}

FloatTable table_of(TokenizerFile tokenizer, std::string_view safetensors,
                    const std::string& name) {
    const Tensors tensors = tensors_in(safetensors, name);
    const Tensor& embeddings = find_embeddings(tensors, name);
    const std::size_t count = tokenizer.tokens.size();
    const std::vector<float> weights = for_each_token(tensors, "weights", count, name);
    const std::vector<float> mapping = for_each_token(tensors, "mapping", count, name);

    // A transformer's table may be padded to a round size; more than that is another model's.
    const std::size_t rows = embeddings.shape[0];
    if (mapping.empty() && (rows < count || rows > count + count / 100))
        refuse(name, fmt::format("{} rows, but the tokenizer has {} tokens", rows, count));

    FloatTable table{.dimensions = embeddings.shape[1], .rules = tokenizer.rules};
    table.values.reserve(count * table.dimensions);
    std::vector<float> vector(table.dimensions);
    for (std::size_t id = 0; id < count; ++id) {
        if (tokenizer.special[id]) continue;
        const double row = mapping.empty() ? static_cast<double>(id) : mapping[id];
        if (!(row >= 0 && row < static_cast<double>(rows)))
            refuse(name, fmt::format("token {} is mapped to no row", id));
        if (!embeddings.read(static_cast<std::size_t>(row) * vector.size(), vector))
            refuse(name, fmt::format("numbers of type {} cannot be read", embeddings.type));
        for (float& value : vector) {
            if (!weights.empty()) value *= weights[id];
            if (!is_usable(value)) refuse(name, fmt::format("row {} holds {}", row, value));
        }
        table.add(std::move(tokenizer.tokens[id]), vector);
    }
    if (table.tokens.empty()) refuse(name, "holds no vectors");
    return table;
}

}  // namespace

FloatTable read_static_model(const ModelFiles& files) {
    for (const std::string folder : {"", "0_StaticEmbedding/"}) {
        const auto json = files.find(folder + "tokenizer.json");
        if (!json) continue;
        const std::string place = fmt::format("{}: {}", files.name, folder);
        TokenizerFile tokenizer = parse_tokenizer(json->bytes(), place + "tokenizer.json");
        const MappedFile weights = files.open(folder + "model.safetensors");
        FloatTable table =
            table_of(std::move(tokenizer), weights.bytes(), place + "model.safetensors");
        table.source = files.name;
        return table;
    }
    throw Failure(Exit::no_input, files.name + ": has no tokenizer.json");
}

}  // namespace nearword
