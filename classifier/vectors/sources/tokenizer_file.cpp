#include "classifier/vectors/sources/tokenizer_file.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

namespace json = boost::json;

[[noreturn]] void refuse(const std::string& cause) { throw Failure(Exit::bad_data, cause); }

// The step of this type, which may be part of a sequence of steps.
const json::object* find_step(const json::value& steps, std::string_view type) {
    const json::object* step = steps.if_object();
    if (step == nullptr || step->at("type").as_string() == type) return step;
    for (const auto& member : *step) {
        if (!member.value().is_array()) continue;
        for (const json::value& part : member.value().get_array()) {
            if (const json::object* found = find_step(part, type)) return found;
        }
    }
    return nullptr;
}

void read_word_piece(const json::value& root, TokenizerFile& file) {
    const json::object* normaliser = find_step(root.at("normalizer"), "BertNormalizer");
    if (normaliser == nullptr || find_step(root.at("pre_tokenizer"), "BertPreTokenizer") == nullptr)
        refuse("unknown tokenizer: WordPiece without BERT's normaliser and pre-tokenizer");
    file.keeps_case = !normaliser->at("lowercase").as_bool();
    const json::value& strip = normaliser->at("strip_accents");
    file.rules = {Splitting::word_piece, strip.is_null() ? !file.keeps_case : strip.as_bool()};

    const std::string_view prefix = root.at("model").at("continuing_subword_prefix").as_string();
    const json::object& vocabulary = root.at("model").at("vocab").as_object();
    file.tokens.resize(vocabulary.size());
    for (const auto& entry : vocabulary) {
        const std::string_view text = entry.key();
        const bool continues = text.starts_with(prefix) && text != prefix;
        file.tokens.at(entry.value().to_number<std::size_t>()) = {
            std::string(text.substr(continues ? prefix.size() : 0)), continues};
    }
}

void read_unigram(const json::value& root, TokenizerFile& file) {
    const json::object* metaspace = find_step(root.at("pre_tokenizer"), "Metaspace");
    if (metaspace == nullptr) refuse("unknown tokenizer: Unigram without Metaspace");
    file.keeps_case = true;
    file.rules.splitting = Splitting::unigram;
    const std::string_view space = metaspace->at("replacement").as_string();
    for (const json::value& entry : root.at("model").at("vocab").as_array()) {
        const std::string_view text = entry.at(0).as_string();
        const bool continues = !text.starts_with(space);
        file.tokens.push_back({std::string(text.substr(continues ? 0 : space.size())), continues,
                               static_cast<float>(entry.at(1).to_number<double>())});
    }
}

// Early files do not name their model's type.
std::string_view type_of(const json::object& model) {
    if (const json::value* type = model.if_contains("type")) return type->as_string();
    if (model.contains("merges")) return "BPE";
    return model.contains("unk_id") ? "Unigram" : "WordPiece";
}

TokenizerFile tokenizer_of(const json::value& root) {
    TokenizerFile file;
    const std::string_view type = type_of(root.at("model").as_object());
    if (type == "WordPiece") {
        read_word_piece(root, file);
    } else if (type == "Unigram") {
        read_unigram(root, file);
    } else {
        refuse(fmt::format("unknown tokenizer {}; WordPiece and Unigram can be read", type));
    }
    for (const Token& token : file.tokens)
        file.special.push_back(token.text.starts_with("[unused"));
    for (const json::value& added : root.at("added_tokens").as_array()) {
        const auto id = added.at("id").to_number<std::size_t>();
        if (id < file.special.size() && added.at("special").as_bool()) file.special[id] = true;
    }
    return file;
}

}  // namespace

TokenizerFile parse_tokenizer(std::string_view text, const std::string& name) {
    json::error_code error;
    const json::value root = json::parse(text, error);
    if (error) refuse(fmt::format("{}: not valid JSON ({})", name, error.message()));
    try {
        return tokenizer_of(root);
    } catch (const Failure& failure) {
        refuse(fmt::format("{}: {}", name, failure.what()));
    } catch (const std::exception&) {
        refuse(name + ": unknown tokenizer: a field is missing or of the wrong type");
    }
}

}  // namespace nearword
