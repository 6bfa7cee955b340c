// A key record, a DNS reply and a signed message: the first line, the second, and the rest.
#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "daemon/senders/dkim/key.hpp"
#include "daemon/senders/dkim/verification.hpp"
#include "tests/fuzz/target.hpp"

namespace nearword {

void fuzz(std::string_view input) {
    const std::string record(take_line(input));
    const dns::Answer reply = dns::read_reply(take_line(input), dns::Type::txt);
    require(reply.records.size() <= dns::max_records && reply.ttl <= dns::max_ttl,
            "an answer is bounded");

    const std::string hash(32, 'h');
    for (const auto algorithm : {dkim::Algorithm::rsa_sha256, dkim::Algorithm::ed25519_sha256}) {
        require(
            dkim::check_with_key(record, {.algorithm = algorithm}, hash) != dkim::KeyCheck::match,
            "no key makes an empty signature");
    }

    const dkim::Verification verification(input, "example.com", 0);
    dns::Answers answers;
    for (const dns::Question& question : verification.questions()) {
        require(is_dns_name(question.name) && question.name.ends_with(".example.com"),
                "only the author's site is asked");
        answers[question] = {false, {record}};
    }
    require(answers.size() <= dkim::max_keys, "look-ups are few");
    require(verification.result(answers).outcome != dkim::Outcome::dns_failed, "all is answered");
}

}  // namespace nearword
