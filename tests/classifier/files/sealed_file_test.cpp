#include "classifier/files/sealed_file.hpp"

#include <catch2/catch.hpp>

#include "tests/support/scratch.hpp"

namespace nearword {
namespace {

constexpr FileFormat notebook{"NOTEBOOK", 3, "notebook"};

TEST_CASE("a sealed file gives its sections back") {
    const Scratch scratch;
    const std::vector<float> numbers{1.5F, -2};
    const auto file = SealedFile::open(
        notebook, scratch.write("file", seal(notebook, {"text", "", bytes_of(numbers)})));
    CHECK(file.section(0) == "text");
    CHECK(file.section(1).empty());
    CHECK(file.array<float>(2)[1] == -2);
    CHECK_THROWS_AS(file.section(3), Failure);
}

TEST_CASE("a sealed file cut anywhere, or with its content changed, is refused") {
    std::string bytes = seal(notebook, {"text"});
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        CHECK_THROWS_AS(SealedFile::adopt(notebook, bytes.substr(0, size)), Failure);
    }
    bytes.back() = '!';
    CHECK_THROWS_WITH(SealedFile::adopt(notebook, bytes), Catch::Contains("corrupt"));
}

TEST_CASE("a sealed file of a newer version is refused with both numbers") {
    CHECK_THROWS_WITH(SealedFile::adopt(notebook, seal({"NOTEBOOK", 4, "notebook"}, {})),
                      Catch::Contains("format 4") && Catch::Contains("format 3"));
}

}  // namespace
}  // namespace nearword
