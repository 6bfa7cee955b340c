#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include "classifier/files/privilege.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/pca.hpp"
#include "classifier/vectors/sources/static_model.hpp"
#include "classifier/vectors/sources/word_vectors.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/vectors/hub.hpp"
#include "daemon/cli/vectors/in_use.hpp"
#include "daemon/cli/vectors/subcommands.hpp"
#include "daemon/store/store.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

struct SourceArguments {
    std::string name = "default";
    std::int64_t dimensions = 0;
    std::int64_t max_words = 200'000;
    bool encoder = false;
};

void get(Invocation& invocation, const SourceArguments& arguments) {
    if (arguments.encoder) {
        const auto encoder = get_encoder(arguments.name);
        if (has_state(invocation)) return switch_encoder(invocation, encoder.get());
        fmt::print("cached: {}; name a state with --state to use it\n",
                   printable(encoder->source()));
        return;
    }
    const auto table = get_table(arguments.name, arguments.dimensions);
    if (has_state(invocation)) return switch_table(invocation, table);
    const bool is_default = arguments.name == "default" && arguments.dimensions == 0;
    fmt::print("cached: {}{}\n", printable(description_of(*table)),
               is_default ? "" : "; name a state with --state to use it");
}

// Where a file happened to lie is no part of what it holds, and so of its fingerprint.
std::string short_name_of(const Path& path) {
    const Path whole = std::filesystem::absolute(path).lexically_normal();
    return whole.has_filename() ? whole.filename() : whole.parent_path().filename();
}

ModelFiles input_files_at(const Path& path) {
    const InputAccess access;
    if (!std::filesystem::exists(path)) throw system_failure(Exit::no_input, path);
    return {short_name_of(path), [files = model_files_at(path)](const std::string& file) {
                const InputAccess access;
                return files.find(file);
            }};
}

std::shared_ptr<const VectorTable> read_table(const Path& path, const SourceArguments& arguments) {
    FileDescriptor file = open_input(path);
    std::array<char, 9> start{};
    const bool is_folder = pread(file.get(), start.data(), start.size(), 0) < 0 && errno == EISDIR;
    if (VectorTable::is_table({start.data(), start.size()})) {
        if (arguments.dimensions != 0)
            throw Failure(Exit::usage,
                          "a nearword table is imported as it is, without --dimensions");
        const InputAccess access;
        return VectorTable::open(path);
    }
    const auto max_words = static_cast<std::size_t>(arguments.max_words);
    const bool is_model = is_folder || path.extension() == ".safetensors";
    FloatTable source = is_model ? read_static_model(input_files_at(path))
                                 : read_word_vectors(std::move(file), path, max_words);
    if (!is_model && source.tokens.size() == max_words)
        fmt::print("read only the first {} words; --max-words changes that\n", max_words);
    source.source = short_name_of(path);
    reduce_to(source, arguments.dimensions);
    return VectorTable::build(source);
}

void import_from(Invocation& invocation, const SourceArguments& arguments) {
    invocation.store();  // so that root does not do the parsing
    if (!arguments.encoder) return switch_table(invocation, read_table(arguments.name, arguments));
    const ModelFiles files = input_files_at(arguments.name);
    switch_encoder(
        invocation,
        Encoder::build(files, files.find("model.onnx") ? "model.onnx" : "onnx/model.onnx").get());
}

void remove_encoder(Invocation& invocation) { switch_encoder(invocation, nullptr); }

void add_shared_options(Command& command, SourceArguments& arguments) {
    command.option("--dimensions", arguments.dimensions, "Reduce to this many, by PCA")
        .between(2, max_dimensions);
    command.flag("--encoder", arguments.encoder, "A sentence encoder in ONNX form, not a table");
}

}  // namespace

void add_vector_sources(Command& vectors) {
    Command getting = vectors.subcommand("get", "Download vectors from Hugging Face and use them");
    auto& wanted = getting.runs(get);
    getting.option("NAME", wanted.name, "default, multilingual or OWNER/MODEL[@REVISION]");
    add_shared_options(getting, wanted);

    Command importing = vectors.subcommand("import", "Use the vectors in a file or a folder");
    auto& named = importing.runs(import_from);
    importing.option("PATH", named.name, "GloVe, word2vec, fastText, a model's folder or a table")
        .required();
    importing.option("--max-words", named.max_words, "Of a word list (default: 200000)")
        .between(1, 10'000'000);
    add_shared_options(importing, named);

    vectors.subcommand("remove-encoder", "Stop using the sentence encoder").runs(remove_encoder);
}

}  // namespace nearword
