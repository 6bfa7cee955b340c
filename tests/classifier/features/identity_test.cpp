#include "classifier/features/identity.hpp"

#include <catch2/catch.hpp>

#include "classifier/features/domain_names.hpp"

namespace nearword {
namespace {

using enum IdentityFact;

bool holds(IdentityFact fact, const Message& message) {
    Tokens text;
    text.read(message.text);
    return identity_facts(message, text)[static_cast<std::size_t>(fact)];
}

Message from(const char* sender, const char* text = "") {
    return {.headers = {{"from", sender}}, .text = text};
}

TEST_CASE("identity: a name matches a domain by a word, by its spelling or by its initials") {
    CHECK(holds(name_in_domain, from("Harbor Books <a@mail.harborbooks.example>")));
    CHECK(holds(name_in_domain, from("Café Núñez <a@cafe-nunez.example>")));
    CHECK(holds(name_in_domain, from("Quay Water Board <a@qwb.example>")));
    CHECK(holds(name_in_address, from("Harbor Books <a@harborbooks.helpdesk.example>")));
    CHECK(holds(name_unrelated, from("Harbor Support <a@support-desk.example>")));
    CHECK(holds(name_in_address, from("Gmail <a@gmail.com>")));
    CHECK_FALSE(holds(name_unrelated, from("青禾书店 <a@qinghe.example>")));
}

TEST_CASE("identity: the text names a domain in words, not in a mail address") {
    CHECK(holds(domain_in_text, from("a@harborbooksmail.example", "Thanks, Harbor Books")));
    CHECK_FALSE(holds(domain_in_text, from("a@harborbooks.example", "Ask a@harborbooks.example")));
    CHECK_FALSE(holds(domain_in_text, from("a@gmail.com", "Sent with Gmail")));
}

TEST_CASE("identity: a link is the sender's by its site alone") {
    const auto linking = [](const char* target) {
        Message message = from("a@harbor.example");
        message.links = {{target, "here"}};
        return message;
    };
    CHECK(holds(link_to_sender, linking("https://click.harbor.example/1")));
    CHECK(holds(links_elsewhere, linking("https://harbor.example.other.example/")));
    CHECK(holds(link_to_hosting, linking("https://harbor.pages.dev/")));
    CHECK_FALSE(holds(link_to_hosting, linking("https://other.co.uk/")));
}

TEST_CASE("identity: a signature that nobody checked buys nothing") {
    Message message = from("Harbor <a@harbor.example>");
    const Identity unsigned_mail = identity_facts(message, {});
    message.headers.push_back({"dkim-signature", "v=1; d=harbor.example"});
    CHECK(identity_facts(message, {}) == unsigned_mail);
    message.headers.back().value = "v=1; d=other.example";
    CHECK(log_odds_of(identity_facts(message, {})) > log_odds_of(unsigned_mail));
}

TEST_CASE("identity: acronyms and names from any language do not look random") {
    CHECK(looks_random("a.xqzkvjwpdf.example"));
    for (const char* domain : {"hsbc.example", "szczecin.example", "herbstschmuck.example"}) {
        CHECK_FALSE(looks_random(domain));
    }
}

}  // namespace
}  // namespace nearword
