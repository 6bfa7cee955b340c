#include "daemon/senders/impersonation.hpp"

#include <catch2/catch.hpp>

#include "classifier/mail/parse.hpp"
#include "daemon/senders/known_senders_builder.hpp"

namespace nearword {
namespace {

constexpr std::string_view statement =
    "Your monthly statement is ready, and shows every payment that has left your account since we "
    "last wrote to you. Please look through it, and tell us of anything that you do not recognise. "
    "Harbour Bank is registered in Scotland, and is supervised by the authority for deposits.\n";
constexpr std::string_view order_template =
    "Thank you for your order. We are getting it ready to be shipped, and will write again when it "
    "has been handed to the carrier. If you have any questions about it, reply to this message, "
    "and somebody will be glad to help you within one working day.\n";

Message mail_from(const std::string& from, std::string_view text, const std::string& link_site,
                  const std::string& headers = "Subject: For you\n") {
    return parse_message("From: " + from + "\n" + headers + "\n" + std::string(text) +
                         "https://www." + link_site + "/go\n");
}

History history_of_bank(Testimony::Witness witness) {
    KnownSendersBuilder builder;
    for (int month = 0; month < 3; ++month) {
        for (const Message& message :
             {mail_from("Harbour Bank <post@harbour.example>", statement, "harbour.example"),
              mail_from("Teapots <shop@teapots.example>", order_template, "teapots.example"),
              mail_from("Ann Lee <ann.lee@firm.example>",
                        "Regards, Ann Lee, head of buying for the northern region, second floor\n",
                        "firm.example")}) {
            builder.add(SenderNote::of(message, Label::ham),
                        {.witness = witness, .is_signed = true});
        }
    }
    return {
        std::make_shared<KnownSenders>(SealedFile::adopt(KnownSenders::format, builder.seal()))};
}

std::string finding_on(const Message& message,
                       Testimony::Witness witness = Testimony::Witness::folder) {
    const auto found = find_impersonation(message, Author::of(message), history_of_bank(witness));
    if (!found) return "none";
    return found->is_clear ? found->description : "suspect";
}

TEST_CASE("impersonation: a copy that comes from elsewhere and leads elsewhere is named") {
    CHECK(finding_on(mail_from("Harbour Bank <post@harbour-team.example>", statement,
                               "harbour-team.example")) ==
          "resembles mail from harbour.example, but is from harbour-team.example");
    CHECK(finding_on(mail_from("Accounts <post@gmail.com>", statement, "elsewhere.example")) ==
          "resembles mail from harbour.example, but is from gmail.com");
    CHECK(finding_on(
              mail_from("Harbour Bank <post@harbour.example>", statement, "elsewhere.example")) ==
          "resembles mail from harbour.example, but lacks its signature and leads elsewhere");
}

TEST_CASE("impersonation: a look-alike domain needs no copied text") {
    for (const std::string site : {"harb0ur.example", "xn--hrbour-3nf.example", "harbuor.example",
                                   "harbour-login.example"}) {
        CHECK(finding_on(mail_from("Harbour Bank <a@" + site + ">", "Sign in. ", site)) ==
              "imitates the domain harbour.example, but is from " + site);
    }
    CHECK(finding_on(mail_from("Harbour Bank <a@surveys.example>", "Rate us. ",
                               "surveys.example")) == "suspect");
    CHECK(finding_on(mail_from("Boat Trips <a@harbour-trips.example>", "Sail. ",
                               "harbour-trips.example")) == "none");
}

TEST_CASE("impersonation: honest reuse of a sender's text or name is none") {
    const std::string friendly = "Bob <bob@home.example>";
    CHECK(finding_on(mail_from(friendly, statement, "harbour.example")) == "none");
    CHECK(finding_on(mail_from(friendly, statement, "link-scanner.example",
                               "Subject: Fwd: For you\n")) == "none");
    CHECK(finding_on(mail_from("Harbour Bank via Talk <talk@club.example>", statement,
                               "club.example", "List-Post: <mailto:talk@club.example>\n")) ==
          "none");
    CHECK(finding_on(mail_from("Candles <shop@candles.example>", order_template,
                               "candles.example")) == "none");
    CHECK(finding_on(mail_from("Harbour Bank <post@harbour-mail.example>", statement,
                               "harbour.example")) == "none");
    CHECK(finding_on(mail_from("Harbour Bank <post@harbour.de>", statement, "harbour.de")) ==
          "suspect");
    CHECK(finding_on(
              mail_from("Ann Lee <ann.lee@new-firm.example>",
                        "Regards, Ann Lee, head of buying for the northern region, second floor\n",
                        "new-firm.example")) == "none");
}

TEST_CASE("impersonation: a service that writes for a sender passes replies on") {
    const std::string from = "Harbour Bank <post@surveys.example>";
    const std::string headers = "Reply-To: help@harbour.example\n";
    const std::string footer(statement.substr(statement.find("Harbour Bank")));
    const std::string survey =
        "How did we do when you last came to see us? It would help us a great deal if you could "
        "spare two minutes for a few questions.\n" +
        footer;
    CHECK(finding_on(mail_from(from, survey, "surveys.example", headers)) == "suspect");
    CHECK(finding_on(mail_from(from, survey, "surveys.example")).starts_with("resembles"));
    CHECK(finding_on(mail_from(from, statement, "surveys.example", headers))
              .starts_with("resembles"));
}

TEST_CASE("impersonation: what one user rescued is no model for others") {
    const Message copy = mail_from("Harbour Bank <post@other.example>", statement, "other.example");
    CHECK(finding_on(copy, Testimony::Witness::user) == "none");
}

}  // namespace
}  // namespace nearword
