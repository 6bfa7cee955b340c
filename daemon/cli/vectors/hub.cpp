#include "daemon/cli/vectors/hub.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "classifier/text/ascii.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/pca.hpp"
#include "classifier/vectors/sources/retrofit.hpp"
#include "classifier/vectors/sources/static_model.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/vectors/download.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

struct HubModel {
    std::string repository;
    std::string revision = "main";
    std::map<std::string, std::string> checksums;  // SHA-256, by file
    std::size_t dimensions = 0;                    // to keep; 0: all
    std::string network = "onnx/model.onnx";

    [[nodiscard]] std::string name() const { return repository + "@" + revision.substr(0, 12); }
};

HubModel default_table_model() {
    return {
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {{"tokenizer.json", "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
         {"model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"}},
        128};
}

WordNet installed_wordnet() {
    const char* named = std::getenv("WNSEARCHDIR");  // as WordNet's own programs do
    const Path folder = named != nullptr ? named : "/usr/share/wordnet";
    if (std::filesystem::exists(folder / "data.noun")) return WordNet(folder);
    throw Failure(
        Exit::no_input,
        fmt::format("{}: the default vectors need WordNet; install wordnet-base", folder.string()));
}

HubModel multilingual_table_model() {
    return {
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {{"tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
         {"model.safetensors", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"}},
        192};
}

HubModel default_encoder_model() {
    return {
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {{"tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"},
         {"onnx/model.onnx", "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"}}};
}

bool is_plain_name(std::string_view name) {
    return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](char c) {
        return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
    });
}

HubModel model_named(const std::string& name) {
    std::string_view revision = name;
    const std::string_view repository = take_until(revision, '@');
    std::string_view model = repository;
    if (!is_plain_name(take_until(model, '/')) || !is_plain_name(model) ||
        !(revision.empty() || is_plain_name(revision))) {
        throw Failure(Exit::usage, fmt::format("{}: a model on the hub is named OWNER/MODEL or "
                                               "OWNER/MODEL@REVISION; `vectors import` reads files",
                                               name));
    }
    return {std::string(repository), revision.empty() ? "main" : std::string(revision)};
}

Path cache_file_of(const HubModel& model, std::string_view extension) {
    std::string file = fmt::format("{}@{}{}", model.repository, model.revision, extension);
    std::ranges::replace(file, '/', '+');
    return cache_directory() / file;
}

// Downloads take turns, so that they can share one draft file and leave no others behind.
FileDescriptor lock_cache() {
    const Path cache = cache_directory();
    if (cache.empty()) throw Failure(Exit::config, "there is no cache directory: set HOME");
    std::filesystem::create_directories(cache);
    FileDescriptor lock = open_for_reading(cache);
    if (flock(lock.get(), LOCK_EX) != 0) throw system_failure(Exit::io, cache);
    return lock;
}

struct Draft {
    Path path = cache_directory() / "download.part";
    ~Draft() { unlink(path.c_str()); }
};

// The hub tags its large files with their SHA-256.
std::string announced_checksum(HubAnswer& response) {
    std::string tag =
        response.headers[response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"];
    std::erase(tag, '"');
    return tag.size() == 64 ? tag : "";
}

std::string variable_or(const char* name, const std::string& otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

// From where Hugging Face's own client looks; empty if there is none.
std::string hub_token() {
    const std::string home =
        variable_or("HF_HOME", cache_directory().parent_path() / "huggingface");
    const Path file = variable_or("HF_TOKEN_PATH", home + "/token");
    std::string token = variable_or("HF_TOKEN", "");
    if (token.empty() && access(file.c_str(), R_OK) == 0) token = read_file(file);
    std::erase_if(token, is_space);
    return token;
}

std::optional<MappedFile> fetch(HubModel& model, const std::string& file) {
    std::string hub = variable_or("HF_ENDPOINT", "https://huggingface.co");
    if (hub.ends_with('/')) hub.pop_back();
    const std::string url =
        fmt::format("{}/{}/resolve/{}/{}", hub, model.repository, model.revision, file);

    const Draft draft;
    HubAnswer response = download(url, hub_token(), draft.path);
    MappedFile body(draft.path);
    if (response.status == 404) return std::nullopt;
    if (response.status != 200) {
        const bool refused = response.status == 401 || response.status == 403;
        throw Failure(
            Exit::unavailable,
            fmt::format("{}: the hub answers HTTP {}{}", url, response.status,
                        refused ? "; a private or gated model needs a valid HF_TOKEN" : ""));
    }
    const std::string wanted =
        model.checksums.contains(file) ? model.checksums[file] : announced_checksum(response);
    if (!wanted.empty() && sha256_of(body.bytes()) != wanted)
        throw Failure(Exit::bad_data,
                      fmt::format("{}: the SHA-256 checksum is not {}", url, wanted));

    // The next file must be of the same commit, though the branch may move.
    const std::string& commit = response.headers["x-repo-commit"];
    if (is_plain_name(commit)) model.revision = commit;
    return body;
}

ModelFiles files_of(HubModel& model) {
    return {model.name(), [&model](const std::string& file) { return fetch(model, file); }};
}

// Null if it is absent or damaged, so that it is fetched again.
template <class Cached>
std::shared_ptr<const Cached> open_cached(const Path& path) {
    try {
        return Cached::open(path);
    } catch (const Failure& failure) {
        if (failure.exit() == Exit::unavailable) throw;
        return nullptr;
    }
}

}  // namespace

std::shared_ptr<const VectorTable> get_table(const std::string& name, std::size_t dimensions) {
    HubModel model = name == "default"        ? default_table_model()
                     : name == "multilingual" ? multilingual_table_model()
                                              : model_named(name);
    const Path path = name == "default" && dimensions == 0
                          ? default_table_path()
                          : cache_file_of(model, fmt::format("-{}.vectors", dimensions));
    if (dimensions == 0) dimensions = model.dimensions;
    const FileDescriptor lock = lock_cache();
    const auto title = [&] { return model.name() + (name == "default" ? "+wordnet" : ""); };
    auto cached = open_cached<VectorTable>(path);
    if (cached && (name != "default" || cached->source() == title())) return cached;

    const auto wordnet = name == "default" ? std::optional(installed_wordnet()) : std::nullopt;
    FloatTable source = read_static_model(files_of(model));
    source.source = title();
    reduce_to(source, dimensions);
    if (wordnet) retrofit(source, *wordnet);
    auto table = VectorTable::build(source);
    replace_file(path, table->bytes(), 0644);
    return table;
}

std::shared_ptr<const Encoder> get_encoder(const std::string& name) {
    HubModel model = name == "default" ? default_encoder_model() : model_named(name);
    require_onnx_runtime();
    const Path path = cache_file_of(model, ".encoder");
    const FileDescriptor lock = lock_cache();
    if (auto cached = open_cached<Encoder>(path)) return cached;

    auto encoder = Encoder::build(files_of(model), model.network);
    replace_file(path, encoder->bytes(), 0644);
    return encoder;
}

std::shared_ptr<const Encoder> cached_encoder() {
    require_onnx_runtime();
    return open_cached<Encoder>(cache_file_of(default_encoder_model(), ".encoder"));
}

}  // namespace nearword
