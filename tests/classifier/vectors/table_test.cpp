#include "classifier/vectors/table.hpp"

#include <cmath>

#include <catch2/catch.hpp>

#include "classifier/map/html.hpp"
#include "classifier/map/svg.hpp"
#include "classifier/vectors/comparison.hpp"
#include "classifier/vectors/float_table.hpp"
#include "classifier/vectors/learning/skip_gram.hpp"
#include "classifier/vectors/pca.hpp"
#include "classifier/vectors/text_vector.hpp"
#include "daemon/store/vector_store.hpp"
#include "tests/support/scratch.hpp"

namespace nearword {
namespace {

using Catch::Contains;
using Table = std::shared_ptr<const VectorTable>;

// Each token has a dimension of its own.
Table table_of(TokenizerRules rules, const std::vector<Token>& tokens) {
    FloatTable source{.dimensions = tokens.size(), .tokens = tokens, .rules = rules};
    source.values.resize(tokens.size() * tokens.size());
    for (std::size_t row = 0; row < tokens.size(); ++row) source.row(row)[row] = 0.5F;
    return VectorTable::build(source);
}

Table plane_of(const std::vector<std::pair<std::string, std::array<float, 2>>>& rows) {
    FloatTable source{.dimensions = 2};
    for (const auto& [word, vector] : rows) source.add({word}, vector);
    return VectorTable::build(source);
}

std::string pieces_of(const Table& table, std::string_view text) {
    std::array<std::uint32_t, 200> room{};
    std::string pieces;
    for (const std::uint32_t id : table->vocabulary().tokenize(text, room))
        pieces += (id == Vocabulary::unknown ? "?" : table->vocabulary().token(id).text) + "|";
    return pieces;
}

float cosine(const Table& table, std::string_view a, std::string_view b) {
    return measure(Metric::cosine, vector_of(*table, a, Metric::cosine),
                   vector_of(*table, b, Metric::cosine));
}

TEST_CASE("WordPiece splits as BERT does") {
    const Table table = table_of({Splitting::word_piece, true}, {{"!"},
                                                                 {"中"},
                                                                 {"a"},
                                                                 {"pass"},
                                                                 {"passc"},
                                                                 {"cafe"},
                                                                 {"ode", true},
                                                                 {"code", true},
                                                                 {"a", true}});
    CHECK(pieces_of(table, " PassCode!Café\t中中") == "passc|ode|!|cafe|中|中|");
    CHECK(pieces_of(table, "pa\u200Bss \xFF passx code") == "pass|?|?|");
    CHECK(pieces_of(table, std::string(100, 'a')).size() == 200);
    CHECK(pieces_of(table, std::string(101, 'a') + " pass") == "?|pass|");
    CHECK(table->word_count() == 6);
    CHECK(table->word(0) == "pass");
    CHECK_FALSE(table->is_whole_word("code"));
    CHECK(cosine(table, "cafecode", "cafe") == Approx(std::sqrt(0.5)));
}

TEST_CASE("a unigram tokenizer takes the likeliest pieces, not the longest") {
    const Table table = table_of({Splitting::unigram}, {{"", false, -1},
                                                        {"kost", false, -9},
                                                        {"kos", false, -2},
                                                        {"en", true, -2},
                                                        {"ten", true, -3}});
    CHECK(pieces_of(table, "Kosten") == "kos|ten|");
    CHECK(pieces_of(table, "ten x") == "|ten|?|");
}

TEST_CASE("a table of whole words has one lower-case row for each, and none for the rest") {
    const Table table =
        plane_of({{"Über", {1, 0}}, {"x", {0, 1}}, {"über", {0, 2}}, {"nil", {0, 0}}});
    CHECK(table->word_count() == 3);
    CHECK(table->word(0) == "über");
    CHECK(table->dimensions() == 32);
    CHECK(cosine(table, "ÜBER", "x") == Approx(1));
    std::vector<float> vector(32);
    for (const char* word : {"other", "", "nil"}) CHECK_FALSE(table->embed(word, vector));
}

TEST_CASE("texts about the same thing have near vectors without a shared word") {
    const Table table = plane_of({{"cash", {1, 0.1F}}, {"money", {1, 0}}, {"lunch", {0, 1}}});
    CHECK(text_vector(*table, "Cash, please").at(0) == 127);
    CHECK(text_vector(*table, "money").at(0) == 127);
    CHECK(text_vector(*table, "lunch").at(0) == 0);
    CHECK(text_vector(*table, "nothing known").empty());
}

TEST_CASE("PCA finds the line that the rows lie on") {
    FloatTable table{.dimensions = 2};
    for (const float step : {-1.0F, 0.0F, 1.0F}) table.add({}, std::array{7 + 3 * step, 4 * step});
    keep_principal_components(table, 3);
    CHECK(std::abs(table.row(0)[0]) == Approx(5));
    CHECK(table.row(2)[0] == Approx(-table.row(0)[0]));
    CHECK(table.row(0)[1] == Approx(0).margin(1e-4));
    CHECK(table.row(0)[2] == 0);
}

TEST_CASE("skip-gram puts words that are used alike together") {
    WordCorpusBuilder builder;
    for (int round = 0; round < 200; ++round) {
        for (const std::string word : {"cash", "money", "quid"})
            builder.add(sentences_of("pay us " + word + " by wire"));
        for (const std::string word : {"lunch", "dinner"})
            builder.add(sentences_of("eat some " + word + " at home"));
    }
    const WordCorpus corpus = std::move(builder).finish(1, 100);
    const SkipGramSettings settings{.dimensions = 20, .subsampling = 0, .threads = 1};
    const auto ignore = [](double) {};
    FloatTable learned = learn_vectors(corpus, settings, ignore);
    const Table table = VectorTable::build(learned);
    CHECK(words_near(*table, "lunch", Metric::cosine, 1).at(0).word == "dinner");
    CHECK(VectorTable::build(learn_vectors(corpus, settings, ignore))->bytes() == table->bytes());

    std::ranges::find(learned.tokens, "quid", &Token::text)->text = "unseen";
    const Table base = VectorTable::build(learned);
    const Table grown = VectorTable::build(learn_missing_vectors(*base, corpus, settings, ignore));
    CHECK(grown->word_count() == base->word_count() + 1);
    CHECK(cosine(grown, "quid", "money") > cosine(grown, "quid", "lunch") + 0.3);
    CHECK(std::ranges::equal(grown->word_rows().values.first(base->word_rows().values.size()),
                             base->word_rows().values));
}

TEST_CASE("a map groups near words, and keeps a hostile one as text") {
    const Table table = plane_of({{"cash", {1, 0}},
                                  {"money", {1, 0.1F}},
                                  {"pay", {1, 0.2F}},
                                  {"</script><b>", {1, 0.15F}},
                                  {"lunch", {0, 1}},
                                  {"tea", {0.1F, 1}},
                                  {"eat", {0.2F, 1}},
                                  {"cake", {0.15F, 1}}});
    std::vector<KnownWord> words{{"unlisted", 1}};
    for (std::uint32_t row = 0; row < 8; ++row)
        words.push_back({std::string(table->word(row)), row < 4 ? 2.0 : -1.0});
    const WordMap map = map_words(*table, words, 2);
    REQUIRE(map.words.size() == 8);
    for (const MappedWord& word : map.words)
        CHECK((word.cluster == map.words[0].cluster) == (word.polarity > 0));
    CHECK_THAT(svg_of(map), Contains("&#60;/script&#62;") && !Contains("<b>"));
    CHECK_THAT(html_of(map_words(*table, words, 3)), Contains("\\u003cb>") && !Contains("<b>"));
    CHECK(map_words(*table, {{"cash", 0}}, 3).words.at(0).position == Position{});
}

TEST_CASE("a store finds tables by fingerprint and keeps those in use") {
    const Scratch scratch;
    const VectorStore store(scratch.path());
    const std::array tables{plane_of({{"a", {1, 0}}}), plane_of({{"b", {1, 0}}}),
                            plane_of({{"c", {1, 0}}})};
    for (const Table& table : tables) store.add(*table);
    store.make_current(tables[0]->fingerprint());
    store.keep_only({tables[1]->fingerprint()});
    CHECK(store.current()->word(0) == "a");
    CHECK(store.find(tables[1]->fingerprint())->word(0) == "b");
    CHECK_THROWS_WITH(store.find(tables[2]->fingerprint()), Contains("vectors get"));

    scratch.write("vectors/" + tables[0]->fingerprint() + ".vectors",
                  tables[0]->bytes().substr(0, 99));
    CHECK_THAT(store.describe(), Contains("truncated"));
    store.add(*tables[0]);
    CHECK_THAT(store.describe(), Contains("1 words"));
}

}  // namespace
}  // namespace nearword
