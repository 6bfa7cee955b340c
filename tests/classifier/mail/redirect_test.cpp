#include "classifier/mail/redirect.hpp"

#include <catch2/catch.hpp>

namespace nearword {

TEST_CASE("mail: the target inside a redirector is found in its usual spellings") {
    const std::string rest =
        GENERATE("/url?q=https%3A%2F%2Fb.example%2Fx&sa=D", "?u=https://b.example/x",
                 "/r/https%253A%252F%252Fb.example%252Fx", "/v2/url?u=https-3A__b.example_x&d=1",
                 "/c?u=a1aHR0cHM6Ly9iLmV4YW1wbGUveA&n=1", "/amp/s/b.example/x",
                 "/?q=%68%74tps://b.example/x");
    CAPTURE(rest);
    CHECK(inner_target("https://a.example" + rest) == "https://b.example/x");
}

TEST_CASE("mail: an ordinary address has no inner target") {
    CHECK(inner_target("https://http.example/docs/http/https.html?q=httpd").empty());
    CHECK(inner_target("https://a.example").empty());
}

}  // namespace nearword
