#include "classifier/vectors/sources/retrofit.hpp"

#include <catch2/catch.hpp>

#include "classifier/vectors/arithmetic.hpp"
#include "tests/support/scratch.hpp"

namespace nearword {
namespace {

TEST_CASE("retrofitting adds a missing synonym beside the word that it means") {
    const Scratch folder;
    for (const std::string part : {"noun", "verb", "adj", "adv"}) {
        folder.write("data." + part, "  1 The licence\n");
        folder.write("index." + part, "  1 The licence\n");
    }
    folder.write("data.adj", "00000001 00 s 02 costless 0 free(p) 0 000 | at no cost\n");
    folder.write("index.adj", "costless a 1 0 1 0 00000001\nfree a 1 0 1 1 00000001\n");
    FloatTable source{.dimensions = 3};
    source.add({"free"}, std::array{1.0F, 0.0F, 0.0F});
    source.add({"lunch"}, std::array{0.0F, 1.0F, 0.0F});
    source.add({"horse"}, std::array{0.0F, 0.0F, 1.0F});
    retrofit(source, WordNet(folder.path()));

    REQUIRE(source.tokens.size() == 4);
    CHECK(source.tokens.back().text == "costless");
    CHECK(dot(source.row(3), source.row(0)) > 0);
    CHECK(dot(source.row(3), source.row(1)) < 0);

    folder.write("data.adj", "00000001 00 s many\n");
    CHECK_THROWS_WITH(WordNet(folder.path()), Catch::Contains("malformed"));
}

}  // namespace
}  // namespace nearword
