// A sentence-transformers model: one vector for a text, with each word read in its context.
//
// Its tokenizer and its ONNX network are kept in one sealed file. Threads may share it, and each
// call works on the caller's thread alone. Errors throw Failure.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/files/sealed_file.hpp"
#include "classifier/vectors/encoder/onnx_session.hpp"
#include "classifier/vectors/vocabulary.hpp"

namespace nearword {

struct ModelFiles;

class Encoder {
public:
    static constexpr std::size_t max_tokens = 256;  // the longest text that MiniLM was taught

    static std::shared_ptr<const Encoder> open(const Path& path);
    // From tokenizer.json and the network that `onnx_file` names.
    static std::shared_ptr<const Encoder> build(const ModelFiles& files,
                                                const std::string& onnx_file);
    explicit Encoder(SealedFile file);

    // Of the content. Vectors with different fingerprints must never be compared.
    [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
    [[nodiscard]] std::string_view source() const;
    [[nodiscard]] std::string_view bytes() const { return file_.bytes(); }
    [[nodiscard]] std::size_t dimensions() const { return dimensions_; }  // a multiple of 32

    // A token that stands for no text, such as [CLS], is empty.
    [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

    // A unit vector for the start of the text. Time is about proportional to the tokens read,
    // of which two mark the ends.
    [[nodiscard]] std::vector<float> encode(std::string_view text,
                                            std::size_t token_limit = max_tokens) const;

    // A unit vector for `word` as it is first used in `text`.
    [[nodiscard]] std::vector<float> encode_word(std::string_view word,
                                                 std::string_view text) const;

    // A unit vector for each of `texts` series of token ids of equal length, end to end.
    [[nodiscard]] std::vector<float> encode_tokens(std::span<const std::uint32_t> ids,
                                                   std::size_t texts) const;

private:
    struct Marks {
        std::uint32_t start;
        std::uint32_t end;
        std::uint32_t unknown;
    };

    [[nodiscard]] std::vector<std::uint32_t> tokens_of(std::string_view text,
                                                       std::size_t limit) const;
    [[nodiscard]] std::vector<float> outputs_for(std::span<const std::uint32_t> ids,
                                                 std::size_t texts) const;
    [[nodiscard]] std::vector<float> mean_of(std::span<const float> outputs) const;

    SealedFile file_;
    Vocabulary vocabulary_;
    std::string fingerprint_;
    Marks marks_{};
    Transformer transformer_;
    std::size_t dimensions_ = 0;
};

}  // namespace nearword
