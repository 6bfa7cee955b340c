#include <array>
#include <iostream>

#include <fmt/format.h>

#include "classifier/text/unicode.hpp"
#include "classifier/vectors/comparison.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/vectors/in_use.hpp"
#include "daemon/cli/vectors/subcommands.hpp"

namespace nearword {
namespace {

struct Question {
    std::string word;
    std::string minus;
    std::string plus;
    std::vector<std::string> texts;
    std::string metric_name = "cosine";
    std::int64_t limit = 10;
    bool encoder = false;
    bool tokens = false;

    [[nodiscard]] Metric metric() const {
        if (metric_name == "cosine") return Metric::cosine;
        return metric_name == "l1" ? Metric::l1 : Metric::euclidean;
    }
};

void print_words(const std::vector<NearWord>& words) {
    for (const auto& [word, value] : words) fmt::print("{}\t{:.3f}\n", printable(word), value);
}

void near(Invocation& invocation, const Question& question) {
    const auto table = table_in_use(invocation);
    print_words(words_near(*table, question.word, question.metric(), question.limit));
}

void analogy(Invocation& invocation, const Question& question) {
    const auto table = table_in_use(invocation);
    print_words(
        complete_analogy(*table, question.word, question.minus, question.plus, question.limit));
}

// Words in the table, or whole texts in the encoder.
class Embedder {
public:
    Embedder(Invocation& invocation, const Question& question)
        : metric_(question.metric()),
          word_(question.word),
          table_(question.encoder ? nullptr : table_in_use(invocation)),
          encoder_(question.encoder ? encoder_in_use(invocation) : nullptr) {}

    [[nodiscard]] std::vector<float> vector(const std::string& text) const {
        if (encoder_)
            return word_.empty() ? encoder_->encode(text) : encoder_->encode_word(word_, text);
        if (!word_.empty()) throw Failure(Exit::usage, "--word needs --encoder");
        std::vector<float> padded = vector_of(*table_, text, metric_);
        padded.resize(table_->unpadded_dimensions());
        return padded;
    }

    [[nodiscard]] std::vector<std::string> tokens(const std::string& text) const {
        const Vocabulary& vocabulary = encoder_ ? encoder_->vocabulary() : table_->vocabulary();
        std::vector<std::uint32_t> room(2 * text.size());
        std::vector<std::string> names;
        for (const std::uint32_t id : vocabulary.tokenize(text, room)) {
            const Token token = id == Vocabulary::unknown ? Token{"[UNK]"} : vocabulary.token(id);
            names.push_back((token.continues ? "##" : "") + printable(token.text));
        }
        return names;
    }

private:
    Metric metric_;
    std::string word_;
    std::shared_ptr<const VectorTable> table_;
    std::shared_ptr<const Encoder> encoder_;
};

void compare(Invocation& invocation, const Question& question) {
    const Embedder embedder(invocation, question);
    std::vector<std::vector<float>> vectors;
    std::vector<std::string> names;
    std::vector<std::string> headings;
    std::size_t width = 0;
    for (const std::string& text : question.texts) {
        vectors.push_back(embedder.vector(text));
        names.push_back(printable(text));
        headings.push_back(question.encoder ? std::to_string(names.size()) : names.back());
        width = std::max(width, names.back().size());
    }
    fmt::print("{:{}}  {:>7}\n", "", width, fmt::join(headings, "  "));
    for (std::size_t row = 0; row < names.size(); ++row) {
        fmt::print("{:{}}", names[row], width);
        for (std::size_t column = 0; column < names.size(); ++column) {
            fmt::print("  {:{}.3f}", measure(question.metric(), vectors[row], vectors[column]),
                       std::max<std::size_t>(7, fmt::formatted_size("{}", headings[column])));
        }
        fmt::print("\n");
    }
}

void embed(Invocation& invocation, const Question& question) {
    const Embedder embedder(invocation, question);
    const auto print = [&](const std::string& text) {
        if (question.tokens) return fmt::print("{}\n", fmt::join(embedder.tokens(text), " "));
        fmt::print("{:.6f}\n", fmt::join(embedder.vector(text), " "));
    };
    for (const std::string& text : question.texts) print(text);
    for (std::string line; question.texts.empty() && std::getline(std::cin, line);) print(line);
}

void add_metric(Command& command, Question& question) {
    command.option("--metric", question.metric_name, "A similarity (the default) or a distance")
        .one_of({"cosine", "euclidean", "l1"});
}

void add_limit(Command& command, Question& question) {
    command.option("--limit", question.limit, "How many words (default: 10)").between(1, 10'000);
}

void add_encoder(Command& command, Question& question) {
    command.flag("--encoder", question.encoder, "Whole texts, through the sentence encoder");
    command.option("--word", question.word, "Only this word, as each text uses it");
}

}  // namespace

void add_vector_questions(Command& vectors) {
    Command nearness = vectors.subcommand("near", "List the words nearest to one");
    auto& asked = nearness.runs(near);
    nearness.option("WORD", asked.word, "Any word").required();
    add_metric(nearness, asked);
    add_limit(nearness, asked);

    Command analogies = vectors.subcommand("analogy", "List the words nearest to A - B + C");
    auto& terms = analogies.runs(analogy);
    analogies.option("A", terms.word, "Such as king").required();
    analogies.option("B", terms.minus, "Such as man").required();
    analogies.option("C", terms.plus, "Such as woman").required();
    add_limit(analogies, terms);

    Command comparing = vectors.subcommand("compare", "Print how alike each two words are");
    auto& compared = comparing.runs(compare);
    comparing.option("WORD", compared.texts, "The rows and the columns").required();
    add_metric(comparing, compared);
    add_encoder(comparing, compared);

    Command embedding = vectors.subcommand("embed", "Print the unit vector of each word");
    auto& embedded = embedding.runs(embed);
    embedding.option("WORD", embedded.texts, "The lines of standard input if there is none");
    embedding.flag("--tokens", embedded.tokens, "Print its tokens instead");
    add_encoder(embedding, embedded);
}

}  // namespace nearword
