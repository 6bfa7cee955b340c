#include "daemon/config/config.hpp"

#include <catch2/catch.hpp>

#include "daemon/config/endpoint.hpp"
#include "daemon/config/render.hpp"
#include "daemon/config/salvage.hpp"
#include "daemon/judging/policy.hpp"
#include "tests/support/scratch.hpp"

using Catch::Contains;

namespace nearword {
namespace {

Config config_of(std::string_view text) {
    const Scratch scratch;
    return load_config(scratch.write("nearword.toml", text));
}

std::string settings_in(std::string_view text) {
    Config config = config_of(text);
    config.origins.clear();
    return dump_config(config, false);
}

}  // namespace

TEST_CASE("config: the committed example and manual page are current") {
    INFO("rewrite them with `nearword config dump --format annotated` and `--format man`");
    CHECK(read_file("etc/nearword.toml") == annotated_defaults());
    CHECK(read_file("docs/man/nearword.toml.5") == manual_page());
    CHECK(settings_in(annotated_defaults()) == dump_config({}, false));
}

TEST_CASE("config: saving a dump does not stop the nightly reading of Maildirs") {
    CHECK_THAT(dump_config({}, false), Contains("\n#maildirs = []\n"));
}

TEST_CASE("config: a dump reads back as the same settings") {
    const std::string dump = settings_in(R"(
        policy.reject_text = 'say "no" \ 100%'
        lists.block_senders = ["a@example.net", "example.com"]
        thresholds.reject = 0.999999
        recipients."example.org".reject = "off")");
    CHECK(settings_in(dump) == dump);
    CHECK_THAT(dump, Contains("reject = 0.999999") && Contains("[recipients.\"example.org\"]"));
}

TEST_CASE("config: a file as people save it reads like a clean one") {
    CHECK(settings_in(
              "\xEF\xBB\xBF\r\n  [ Thresholds ]  \r\n\r\n\tSPAM=0.97 \r\nReject = \" Off\"\r\n"
              "[recipients.\" @Example.ORG\"]\r\nspam = 0.98") ==
          settings_in("[thresholds]\nspam = 0.97\n[recipients.\"example.org\"]\nspam = 0.98\n"));
}

TEST_CASE("config: a block pasted from a page, or with every value in quotes, reads the same") {
    CHECK(settings_in("```toml\r[thresholds]\rspam\u00A0= \"0.97\"\r[log]\rkeep_days = \"7\"\r"
                      "enabled = \"false\"\r```\r") ==
          settings_in("[thresholds]\nspam = 0.97\n[log]\nkeep_days = 7\nenabled = false\n"));
}

TEST_CASE("config: every mistake is reported at once, with its line and key") {
    CHECK_THROWS_WITH(
        config_of("[thresholds]\nspam = 0,9\nunsure = \"0,5\"\nrejcet = 0.99\nquarantine = 5\n"
                  "shadow = true\n[limits]\nconnections = 0\n[server]\nlisten = \"inet:25@host\"\n"
                  "clients = [\"10.0.0.0/33\"]\n[recipients.example.org]\nspam = 0.9\n"),
        Contains("nearword.toml:2: spam: write a number with a decimal point") &&
            Contains(":3: thresholds.unsure: must be a number above 0 and below 1, not the text") &&
            Contains(":4: thresholds.rejcet: unknown key; did you mean thresholds.reject?") &&
            Contains(":5: thresholds.quarantine: must be \"off\" or a number") &&
            Contains(":6: thresholds.shadow: unknown key; did you mean policy.shadow?") &&
            Contains(":8: limits.connections: must be a whole number from 1") &&
            Contains(":10: server.listen: \"inet:25@host\" is not") &&
            Contains(":11: server.clients: \"10.0.0.0/33\" is not") &&
            Contains(":13: recipients.example.org.spam: put the address or domain in quotes"));
}

TEST_CASE("config: settings that contradict each other are mistakes") {
    CHECK_THROWS_WITH(config_of("thresholds.reject = 0.1"), Contains("must not be below the spam"));
    CHECK_THROWS_WITH(config_of("log.keep_days = 1\nlog.Keep_Days = 2"), Contains("also set"));
}

TEST_CASE("config: a DNS server is an IP address, perhaps with a port") {
    CHECK(config_of("dns.servers = ['192.0.2.1', '::1', '127.0.0.1:5353', '[::1]:53']")
              .dns.servers.size() == 4);
    for (const std::string server :
         {"dns.example.org", "localhost:53", "192.0.2.0/24", "192.0.2.1:0"}) {
        CHECK_THROWS_WITH(config_of("dns.servers = ['" + server + "']"), Contains("an IP address"));
    }
}

TEST_CASE("config: a newcomer's mistakes say what to write instead") {
    CHECK_THROWS_WITH(config_of("thresholds.spam = 5.0"), Contains("is a probability"));
    CHECK_THROWS_WITH(config_of("labels.listen = 'inet:127.0.0.1:1'"), Contains("unix:PATH"));
    CHECK_THROWS_WITH(config_of(annotated_defaults() + "[web]\nhosts = []\n"),
                      Contains("[web] is in this file already") && Contains("conf.d/"));
}

TEST_CASE("config: the settings around a mistake can still be read") {
    const Scratch scratch;
    const auto [config, mistakes] = salvage_config(scratch.write(
        "nearword.toml", "state = '/a'\n[web]\nlisten = 'x'\n[web]\nhosts = ['b']\nhots = 1\n"));
    CHECK(config.state == "/a");
    CHECK(config.web.listen.empty());
    CHECK(config.web.hosts == Strings{"b"});
    REQUIRE(mistakes.size() == 3);
    CHECK(mistakes.back().place.line == 6);
}

TEST_CASE("config: a mistake puts in doubt only the settings that it may have meant") {
    const auto doubts = [](std::string_view text) {
        const Scratch scratch;
        return is_in_doubt("labels.listen", salvage_config(scratch.write("a.toml", text)).mistakes);
    };
    for (const char* text : {"labels.lisen = ''", "[lables]\nlisten = ''", "labels.listen = 1",
                             "[labels]\nListen = unix:/a", "[log\n"}) {
        INFO(text);
        CHECK(doubts(text));
    }
    for (const char* text : {"thresholds.rejcet = 0.99", "[wbe]\nlisten = ''", "web.listen = 1",
                             "[thresholds]\nspam = 0,9", "[web]\n[web]\n"}) {
        INFO(text);
        CHECK_FALSE(doubts(text));
    }
}

TEST_CASE("config: conf.d is read in name order, and an address inherits from its domain") {
    const Scratch scratch;
    scratch.write("conf.d/20-tuned.toml", "thresholds.spam = 0.9995");
    scratch.write("conf.d/10-site.toml", "thresholds.spam = 0.8\nlog.keep_days = 7");
    scratch.write("conf.d/30-old.toml.bak", "nonsense");
    const Config config = load_config(scratch.write("nearword.toml", R"(
        thresholds.reject = 0.999
        recipients."abuse@example.org".reject = "off"
        recipients."example.org".unsure = 0.2)"));
    CHECK(config.log.keep_days == 7);
    CHECK_THAT(config.origins.at("thresholds.spam"), Contains("20-tuned.toml:1"));
    CHECK(thresholds_for(config, "Abuse+x@Example.org") == Thresholds{0.2, 0.9995});
    CHECK(thresholds_for(config, "sales@example.org").reject == 0.999);
    CHECK(thresholds_for(config, "sales@example.com") == config.thresholds);
    CHECK(!apply_policy(config, {}, {Verdict{log_odds_of(0.9992), {}, true}}).flagged());
}

TEST_CASE("config: networks match by prefix, in either spelling of IPv4") {
    const Strings networks = {"192.0.2.64/27", "2001:db8::/33"};
    for (const char* inside :
         {"192.0.2.64", "192.0.2.95", "::ffff:192.0.2.70", "2001:db8:7fff::1"}) {
        CHECK(in_networks(inside, networks));
    }
    for (const char* outside : {"192.0.2.63", "192.0.2.96", "2001:db8:8000::1", "", "unknown"}) {
        CHECK_FALSE(in_networks(outside, networks));
    }
    CHECK_FALSE(in_networks("2001:db8::1", {"0.0.0.0/0"}));
}

}  // namespace nearword
