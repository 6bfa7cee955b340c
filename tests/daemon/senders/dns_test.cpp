#include <catch2/catch.hpp>

#include "daemon/senders/block_lists.hpp"
#include "daemon/senders/dns/cache.hpp"

namespace nearword {
namespace {

using namespace std::literals;

// To a question for the TXT of "a", with one record that lives for a minute.
std::string reply_with(std::string_view data, char code = 0) {
    return "\0\0\x81"s + code + "\0\1\0\1\0\0\0\0\1a\0\0\x10\0\1\xC0\x0C\0\x10\0\1\0\0\0\x3C\0"s +
           static_cast<char>(data.size()) + std::string(data);
}

TEST_CASE("dns: a record's strings are joined, and nonsense is a failure") {
    const dns::Answer answer = dns::read_reply(reply_with("\2v=\1x"), dns::Type::txt);
    CHECK(answer.records == std::vector{"v=x"s});
    CHECK(answer.ttl == 60s);
    CHECK(dns::read_reply(reply_with("\7v="), dns::Type::txt).failed);
    CHECK(dns::read_reply(reply_with("\1x", 2), dns::Type::txt).failed);
    CHECK(dns::read_reply("nonsense", dns::Type::txt).failed);
}

TEST_CASE("dns: an answer is kept for its TTL, in a cache of bounded size") {
    dns::Cache cache;
    const dns::Time start;
    cache.add({"a"}, {false, {"key"}, 60s}, start);
    cache.add({"b"}, {true, {}, 60s}, start);
    CHECK(cache.find({"a"}, start + 59s) != nullptr);
    CHECK(cache.find({"a"}, start + 60s) == nullptr);
    CHECK(cache.find({"b"}, start) == nullptr);
    for (std::size_t number = 0; number < dns::Cache::max_entries; ++number) {
        cache.add({std::to_string(number)}, {false, {}, 60s}, start);
    }
    CHECK(cache.find({"a"}, start) == nullptr);
}

TEST_CASE("block lists: a public client is asked about in reverse, and a private one never") {
    const auto name_for = [](std::string_view client) {
        const auto questions = BlockListQuery({.clients = {"bl.example"}}, client, {}).questions();
        return questions.empty() ? "" : questions.front().name;
    };
    CHECK(name_for("192.0.2.1") == "1.2.0.192.bl.example");
    CHECK(name_for("2001:db8::1f") ==
          "f.1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.bl.example");
    CHECK(name_for("10.1.2.3").empty());
    CHECK(name_for("").empty());
}

TEST_CASE("block lists: few sites of a message are asked about") {
    Message message{
        .links = {{"http://192.0.2.1/"}, {"http://a.one.example"}, {"http://b.one.example"}}};
    const BlockListSettings lists{.domains = {"bl.example"}};
    CHECK(BlockListQuery(lists, "", message).questions() ==
          std::vector<dns::Question>{{"one.example.bl.example", dns::Type::a}});
    for (int site = 0; site < 50; ++site) {
        message.links.push_back({"http://site" + std::to_string(site) + ".example"});
    }
    CHECK(BlockListQuery(lists, "", message).questions().size() == BlockListQuery::max_sites);
}

}  // namespace
}  // namespace nearword
