// The files that vectors are imported from: GloVe and word2vec, tokenizer.json and safetensors.
#include <algorithm>

#include "classifier/vectors/sources/safetensors.hpp"
#include "classifier/vectors/sources/tokenizer_file.hpp"
#include "classifier/vectors/sources/word_vectors.hpp"
#include "classifier/vectors/table.hpp"
#include "tests/fuzz/target.hpp"

namespace nearword {

void fuzz(std::string_view input) {
    read_or_refuse(
        [&] { VectorTable::build(read_word_vectors(file_holding(input), "input", 50)); });
    read_or_refuse([&] { parse_tokenizer(input, "input"); });

    // Once as it is, and once as the JSON header of a file that is otherwise sound.
    const std::uint64_t size = input.size();
    const std::string sound = std::string(reinterpret_cast<const char*>(&size), sizeof size)
                                  .append(input)
                                  .append(64, '\x3C');
    for (const std::string_view file : {input, std::string_view(sound)}) {
        read_or_refuse([&] {
            for (const auto& [name, tensor] : tensors_in(file, "input")) {
                std::size_t count = 1;
                for (const std::size_t extent : tensor.shape) count *= extent;
                std::vector<float> values(std::min<std::size_t>(count, 1000));
                if (!tensor.read(0, values)) return;
            }
        });
    }
}

}  // namespace nearword
