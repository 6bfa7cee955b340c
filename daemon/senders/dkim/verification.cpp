#include "daemon/senders/dkim/verification.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "classifier/mail/site.hpp"
#include "classifier/text/ascii.hpp"
#include "daemon/senders/dkim/hashes.hpp"
#include "daemon/senders/dkim/key.hpp"

namespace nearword::dkim {
namespace {

void keep_better(Result& best, Outcome outcome, const Signature& signature) {
    if (outcome > best.outcome) best = {outcome, signature.domain};
}

// A signature covers the last header of a name, while mail clients show the first.
bool covers_what_is_shown(const Signature& signature, std::span<const Field> fields) {
    const auto present = [&](std::string_view name) {
        return std::ranges::count_if(
            fields, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
    };
    const auto covered = [&](std::string_view name) {
        return std::ranges::count(signature.headers, name);
    };
    const auto is_shadowed = [&](std::string_view name) {
        return covered(name) > 0 && present(name) > covered(name);
    };
    constexpr std::array others{"to", "reply-to", "date", "content-type",
                                "content-transfer-encoding"};
    return !signature.limits_body && present("from") == 1 &&
           present("subject") <= covered("subject") && std::ranges::none_of(others, is_shadowed);
}

Outcome outcome_with(const dns::Answer& keys, const Signature& signature, std::string_view hash) {
    if (keys.failed) return Outcome::dns_failed;
    // The first usable key decides. A wildcard may put other text at the same name.
    for (const std::string& record : keys.records) {
        const KeyCheck check = check_with_key(record, signature, hash);
        if (check == KeyCheck::match) return Outcome::valid;
        if (check == KeyCheck::weak_match) return Outcome::weak_key;
        if (check == KeyCheck::mismatch) return Outcome::broken;
    }
    return Outcome::no_key;
}

}  // namespace

std::string_view description_of(Outcome outcome) {
    constexpr std::array texts{"no signature of the sender's domain",
                               "the signature covers only a part of the message",
                               "the signature has expired",
                               "the signature has no usable key",
                               "the signature is broken",
                               "the signature's key is too short, or only a test",
                               "DNS did not give the signature's key",
                               "the signature is valid"};
    return texts.at(static_cast<std::size_t>(outcome));
}

Verification::Verification(std::string_view raw, std::string_view author_site, std::int64_t now) {
    FieldReader reader(without_file_prefix(raw));
    std::vector<Field> fields;
    while (const auto field = reader.next()) {
        if (fields.size() == max_fields) return;
        fields.push_back(*field);
    }
    std::map<Canonicalisation, std::string> body_hashes;
    const auto matches_body = [&](const Signature& signature) {
        std::string& hash = body_hashes[signature.of_body];
        if (hash.empty()) hash = hash_of_body(reader.body(), signature.of_body);
        return hash == signature.body_hash;
    };
    std::size_t read = 0;
    for (const Field& field : fields) {
        if (!equal_ignoring_case(field.name, signature_header)) continue;
        if (++read > max_signatures || candidates_.size() == max_keys) break;
        std::optional<Signature> signature = Signature::parse(field.value);
        if (!signature || site_of(signature->domain) != author_site) continue;
        if (!covers_what_is_shown(*signature, fields)) {
            keep_better(otherwise_, Outcome::partial, *signature);
        } else if (signature->expiry.value_or(now) < now) {
            keep_better(otherwise_, Outcome::expired, *signature);
        } else if (!matches_body(*signature)) {
            keep_better(otherwise_, Outcome::broken, *signature);
        } else {
            std::string hash = hash_of_headers(fields, field, *signature);
            signature->encoded_bytes = {};
            candidates_.push_back({std::move(*signature), std::move(hash)});
        }
    }
}

std::vector<dns::Question> Verification::questions() const {
    std::vector<dns::Question> questions;
    questions.reserve(candidates_.size());
    for (const Candidate& candidate : candidates_) {
        questions.push_back({candidate.signature.key_name()});
    }
    return questions;
}

Result Verification::result(const dns::Answers& answers) const {
    Result best = otherwise_;
    for (const auto& [signature, hash] : candidates_) {
        if (best.outcome == Outcome::valid) break;
        const dns::Question question{signature.key_name()};
        const dns::Answer& keys = dns::answer_to(question, answers);
        keep_better(best, outcome_with(keys, signature, hash), signature);
    }
    return best;
}

}  // namespace nearword::dkim
