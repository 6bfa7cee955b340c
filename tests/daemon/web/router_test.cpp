#include <catch2/catch.hpp>

#include "tests/support/web_rig.hpp"

namespace nearword {

using Catch::Contains;

TEST_CASE_METHOD(WebRig, "web: without the token nothing is read or changed") {
    const std::string id = add(message_about("private")).text();
    const std::string token = token_for(store, Access::review);
    for (const std::string& authorization :
         {std::string(), std::string("Bearer "), token, "Bearer " + token.substr(1),
          "Bearer " + token + "0", "Basic " + token, "Bearer " + std::string(token.size(), '0')}) {
        for (Request attempt :
             {request("/api/decisions?token=" + token), request("/api/decisions/" + id),
              request("/api/queue"), request("/api/overview"), request("/api/models"),
              request("/api/map"), request("/metrics"), request("/health"),
              request("/../web-token"), request("/api/check", "text"),
              request("/api/labels", R"({"label": "spam", "ids": [")" + id + "\"]}")}) {
            attempt.authorization = authorization;
            CHECK(respond(context, attempt).status == 401);
        }
    }
    CHECK_FALSE(decision_named(log, id).label);
    CHECK(respond(context, {"GET", "/", "localhost"}).status == 200);
}

TEST_CASE_METHOD(WebRig, "web: a missing, emptied or revoked token opens nothing") {
    const Request signed_in = request("/api/decisions");
    CHECK(respond(context, signed_in).status == 200);
    revoke_token(store, Access::review);
    CHECK(respond(context, signed_in).status == 401);
    store.set_secret("web-token", "short");
    CHECK(respond(context, {"GET", "/api/decisions", "localhost", "", "Bearer "}).status == 401);
}

TEST_CASE_METHOD(WebRig, "web: the monitoring token reads no mail") {
    const std::string bearer = "Bearer " + token_for(store, Access::monitoring);
    CHECK(respond(context, {"GET", "/metrics", "localhost", "", bearer}).status == 200);
    CHECK(respond(context, {"GET", "/api/decisions", "localhost", "", bearer}).status == 403);
}

TEST_CASE_METHOD(WebRig, "web: another host or origin is refused even with the token") {
    config.web.hosts = {"Mail.example.org"};
    const auto status = [&](const char* host, const char* origin) {
        Request attempt = request("/api/decisions");
        attempt.host = host;
        attempt.origin = origin;
        return respond(context, attempt).status;
    };
    for (const char* host : {"LOCALHOST:80", "[::1]:8025", "127.0.0.2", "mail.example.org:443"}) {
        CHECK(status(host, "") == 200);
    }
    for (const char* host : {"", "example.com", "127.0.0.1.example.com", "localhost.example.com"}) {
        CHECK(status(host, "") == 403);
    }
    CHECK(status("localhost:8025", "http://localhost:8025") == 200);
    CHECK(status("localhost:8025", "https://mail.example.org") == 200);
    for (const char* origin : {"null", "http://localhost:9000", "https://example.com"}) {
        CHECK(status("localhost:8025", origin) == 403);
    }
}

TEST_CASE_METHOD(WebRig, "web: a wrong request is told what is wrong, and changes nothing") {
    const std::string id = add(message_about("a b&ü")).text();
    CHECK_THAT(respond(context, request("/api/decisions?subject=a+b%26%C3%BC")).body, Contains(id));
    CHECK(respond(context, request("/api/decisions?subject=%zz%2")).body == "[]\n");
    for (const char* query : {"limit=0", "limit=1x", "since=soon", "before=1", "min_score=0,5"}) {
        CHECK(respond(context, request(std::string("/api/decisions?") + query)).status == 400);
    }
    const Response misspelt = respond(context, request("/api/decisions?limit=5&verdit=spam"));
    CHECK(misspelt.status == 400);
    CHECK_THAT(misspelt.body, Contains("'verdit'"));
    for (const char* body :
         {"{", "[]", R"({"ids": [1], "label": "spam"})", R"({"ids": [], "label": "x"})"}) {
        CHECK(respond(context, request("/api/labels", body)).status == 400);
    }
    const std::string one_unknown = R"({"label": "spam", "ids": [")" + id + R"(", "none"]})";
    CHECK(respond(context, request("/api/labels", one_unknown)).status == 404);
    CHECK_FALSE(decision_named(log, id).label);
    CHECK(respond(context, request("/api/labels")).status == 405);
}

TEST_CASE_METHOD(WebRig, "web: with no model every view answers, and health says what is wrong") {
    for (const char* path : {"/api/overview?held_out=1", "/api/queue", "/api/models", "/api/map"}) {
        CHECK(respond(context, request(path)).status == 200);
    }
    const Response health = respond(context, request("/health"));
    CHECK(health.status == 503);
    CHECK_THAT(health.body, Contains("nearword train"));
}

TEST_CASE_METHOD(WebRig, "web: the histogram of scan times is cumulative") {
    counters.scans_by_time.front() = 2;
    counters.scans_by_time.back() = 1;
    CHECK_THAT(respond(context, request("/metrics")).body,
               Contains("nearword_scan_seconds_bucket{le=\"0.001\"} 2\n") &&
                   Contains("nearword_scan_seconds_bucket{le=\"+Inf\"} 3\n") &&
                   Contains("nearword_scan_seconds_count 3\n"));
}

}  // namespace nearword
