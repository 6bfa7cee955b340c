#include "classifier/vectors/encoder/encoder.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/arithmetic.hpp"
#include "classifier/vectors/search.hpp"
#include "classifier/vectors/sources/model_files.hpp"
#include "classifier/vectors/sources/tokenizer_file.hpp"

namespace nearword {
namespace {

constexpr FileFormat encoder_format{"NWENCODE", 1, "encoder"};
constexpr std::size_t max_text_bytes = 64 << 10;  // searched for the first tokens

enum Section : std::size_t {
    marks_section = Vocabulary::section_count,
    source_section,
    network_section,
};

std::uint32_t id_of(const TokenizerFile& tokenizer, std::string_view mark,
                    const std::string& name) {
    const auto token = std::ranges::find(tokenizer.tokens, mark, &Token::text);
    if (token == tokenizer.tokens.end())
        throw Failure(Exit::bad_data, fmt::format("{}: the tokenizer has no {}", name, mark));
    return token - tokenizer.tokens.begin();
}

}  // namespace

std::shared_ptr<const Encoder> Encoder::open(const Path& path) {
    return std::make_shared<Encoder>(SealedFile::open(encoder_format, path));
}

std::shared_ptr<const Encoder> Encoder::build(const ModelFiles& files,
                                              const std::string& onnx_file) {
    require_onnx_runtime();
    TokenizerFile tokenizer =
        parse_tokenizer(files.open("tokenizer.json").bytes(), files.name + ": tokenizer.json");
    if (tokenizer.rules.splitting != Splitting::word_piece || tokenizer.keeps_case) {
        throw Failure(Exit::bad_data,
                      files.name + ": an encoder's tokenizer must be lower-case WordPiece");
    }
    const std::array marks{Marks{id_of(tokenizer, "[CLS]", files.name),
                                 id_of(tokenizer, "[SEP]", files.name),
                                 id_of(tokenizer, "[UNK]", files.name)}};
    for (std::size_t id = 0; id < tokenizer.tokens.size(); ++id) {
        if (tokenizer.special[id]) tokenizer.tokens[id] = {};
    }
    const MappedFile network = files.open(onnx_file);
    const auto vocabulary = Vocabulary::sections_of(tokenizer.rules, tokenizer.tokens);
    std::vector<std::string_view> sections(vocabulary.begin(), vocabulary.end());
    sections.insert(sections.end(), {bytes_of(marks), files.name, network.bytes()});
    const auto encoder = std::make_shared<Encoder>(
        SealedFile::adopt(encoder_format, seal(encoder_format, sections)));

    // The network of a smaller vocabulary fails here, and not on some later message.
    const std::array last{static_cast<std::uint32_t>(tokenizer.tokens.size() - 1)};
    static_cast<void>(encoder->encode_tokens(last, 1));
    return encoder;
}

Encoder::Encoder(SealedFile file)
    : file_(std::move(file)), vocabulary_(file_), fingerprint_(to_hex(file_.checksum())) {
    file_.require(file_.array<Marks>(marks_section).size() == 1, "the encoder has no marks");
    marks_ = file_.array<Marks>(marks_section).front();
    transformer_ = load_transformer(file_.section(network_section), std::string(source()));
    dimensions_ = outputs_for({}, 1).size() / 2;
    file_.require(
        dimensions_ > 0 && dimensions_ % dimension_multiple == 0 && dimensions_ <= max_dimensions,
        fmt::format("{} dimensions, but a multiple of {} up to {} is needed", dimensions_,
                    dimension_multiple, max_dimensions));
}

std::string_view Encoder::source() const { return file_.section(source_section); }

std::vector<std::uint32_t> Encoder::tokens_of(std::string_view text, std::size_t limit) const {
    std::vector<std::uint32_t> ids(std::clamp<std::size_t>(limit, 2, max_tokens) - 2);
    ids.resize(vocabulary_.tokenize(shortened(text, max_text_bytes), ids).size());
    return ids;
}

// A vector for each token, and for the marks at both ends of each text.
std::vector<float> Encoder::outputs_for(std::span<const std::uint32_t> ids,
                                        std::size_t texts) const {
    const std::size_t length = ids.size() / texts;
    std::vector<std::int64_t> marked;
    for (std::size_t text = 0; text < texts; ++text) {
        marked.push_back(marks_.start);
        for (const std::uint32_t id : ids.subspan(text * length, length))
            marked.push_back(id == Vocabulary::unknown ? marks_.unknown : id);
        marked.push_back(marks_.end);
    }
    std::vector<float> outputs = transformer_(marked, texts);
    file_.require(dimensions_ == 0 || outputs.size() == marked.size() * dimensions_,
                  "the network does not give a vector for each token");
    return outputs;
}

std::vector<float> Encoder::mean_of(std::span<const float> outputs) const {
    std::vector<float> mean(dimensions_);
    for (; !outputs.empty(); outputs = outputs.subspan(dimensions_))
        add_scaled(mean, 1, outputs.first(dimensions_));
    file_.require(normalise(mean), "the network gave no usable vector");
    return mean;
}

std::vector<float> Encoder::encode(std::string_view text, std::size_t token_limit) const {
    return mean_of(outputs_for(tokens_of(text, token_limit), 1));
}

std::vector<float> Encoder::encode_word(std::string_view word, std::string_view text) const {
    const std::vector<std::uint32_t> ids = tokens_of(text, max_tokens);
    const std::vector<std::uint32_t> sought = tokens_of(word, max_tokens);
    const auto use = std::search(ids.begin(), ids.end(), sought.begin(), sought.end());
    if (sought.empty() || use == ids.end())
        throw Failure(Exit::bad_data, fmt::format(R"("{}" is not in "{}")", word, text));
    const std::vector<float> outputs = outputs_for(ids, 1);
    const std::size_t first = use - ids.begin() + 1;
    return mean_of(std::span(outputs).subspan(first * dimensions_, sought.size() * dimensions_));
}

std::vector<float> Encoder::encode_tokens(std::span<const std::uint32_t> ids,
                                          std::size_t texts) const {
    const std::vector<float> outputs = outputs_for(ids, texts);
    const std::size_t each = outputs.size() / texts;
    std::vector<float> means;
    for (std::size_t text = 0; text < texts; ++text) {
        const std::vector<float> mean = mean_of(std::span(outputs).subspan(text * each, each));
        means.insert(means.end(), mean.begin(), mean.end());
    }
    return means;
}

}  // namespace nearword
