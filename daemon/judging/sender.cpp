// Is the message from whom it says, and what has that sender sent? docs/senders.md has the rules.
#include <algorithm>
#include <ctime>

#include "classifier/mail/authentication.hpp"
#include "classifier/mail/site.hpp"
#include "daemon/judging/policy.hpp"
#include "daemon/judging/stages.hpp"
#include "daemon/senders/correspondence.hpp"
#include "daemon/senders/dns/resolver.hpp"
#include "daemon/store/snapshot.hpp"

namespace nearword {
namespace {

constexpr double reply_benefit = -14;
constexpr double contact_benefit = -12;
constexpr double suspicion_weight = 3;
// A copy's words are good mail's, so a clear impersonation is lifted this far past the threshold.
constexpr double impersonation_margin = 0.5;
// Mail this far below the unsure threshold needs no help, and is hardly ever labelled spam.
constexpr double safe_distance = 3;

void consult_correspondence(Assessment& assessment) {
    const AcquaintanceKeys& stored = *assessment.snapshot.senders().acquaintances;
    const auto& is_fresh = assessment.options.is_fresh_acquaintance;
    if (stored.size() == 0 && !is_fresh) return;
    const Correspondence correspondence{
        [&](std::uint64_t key) { return stored.has(key) || (is_fresh && is_fresh(key)); }};
    const Delivery& delivery = assessment.delivery;
    const Strings& envelope = delivery.envelope.recipients;
    const bool names_addresses =
        !envelope.empty() && envelope.front().find('@') != std::string::npos;
    const Strings recipients = names_addresses ? envelope : addressees_of(delivery.message);

    SenderInquiry& sender = assessment.sender;
    sender.standing = sender.record.standing(recipients);
    sender.is_reply = correspondence.is_reply(delivery.message, sender.author, recipients);
    sender.is_contact =
        sender.seems_signed && correspondence.is_contact(sender.author.address, recipients);
    if (const auto fact =
            correspondence.published_by(delivery.message, sender.author, std::time(nullptr))) {
        assessment.acquaintances.push_back(*fact);
    }
}

bool is_vouched_for(const Assessment& assessment) {
    const Delivery& delivery = assessment.delivery;
    if (!seems_vouched_for(delivery.message)) return false;
    return delivery.raw.empty() ||  // stored mail, which is only being looked at again
           verifier_vouches(delivery.raw, assessment.config.policy.authserv_id,
                            assessment.sender.author.domain, delivery.warrant);
}

// Whether a signature can change the decision, or what a label will do to the sender's record.
bool is_worth_verifying(Assessment& assessment) {
    const SenderInquiry& sender = assessment.sender;
    const Config& config = assessment.config;
    const bool may_be_spoofed = sender.impersonation && sender.impersonation->is_spoofed;
    if (assessment.options.verifies_all || may_be_spoofed ||
        is_from_any_of(config.lists.allow_senders, assessment.delivery.message) ||
        brings_new_link(assessment.delivery.message, sender.author,
                        assessment.snapshot.senders().history) ||
        a_reader_wants_proof(assessment)) {
        return true;
    }
    if (!assessment.verdict || !(sender.is_contact || sender.record.has_signed_mail()))
        return false;
    if (sender.impersonation) return true;
    const double listings = sender.questions.empty() ? 0 : 2 * BlockListQuery::listing_weight;
    return assessment.verdict->log_odds + listings >
           log_odds_of(config.thresholds.unsure) - safe_distance;
}

void prepare_questions(Assessment& assessment) {
    SenderInquiry& sender = assessment.sender;
    const Delivery& delivery = assessment.delivery;
    sender.questions =
        sender.block_lists
            .emplace(assessment.config.block_lists, delivery.envelope.client, delivery.message)
            .questions();
    const bool can_verify = sender.seems_signed && !delivery.raw.empty() && !delivery.is_truncated;
    if (can_verify && !sender.is_proven && is_worth_verifying(assessment)) {
        sender.verification.emplace(delivery.raw, sender.author.site, std::time(nullptr));
        std::ranges::move(sender.verification->questions(), std::back_inserter(sender.questions));
    }
    sender.answers = assessment.options.resolver->recall(sender.questions, assessment.config.dns);
}

// True if the author's site certainly did not sign this message as it stands.
bool settle_proof(Assessment& assessment) {
    SenderInquiry& sender = assessment.sender;
    Delivery& delivery = assessment.delivery;
    if (!sender.verification) return !sender.seems_signed;
    const auto [outcome, signer] = sender.verification->result(sender.answers);
    if (assessment.verdict)
        assessment.add({"signature", std::string(dkim::description_of(outcome))});
    sender.is_proven = outcome == dkim::Outcome::valid;
    // For lists, a subdomain cannot speak for the domain above it: it may be a stranger's.
    delivery.from_is_proven = sender.is_proven && is_within(sender.author.domain, signer);
    if (outcome >= dkim::Outcome::weak_key) return false;
    assessment.acquaintances.push_back(
        disproof_of(delivery.message, sender.author, std::time(nullptr)));
    return true;
}

// The grounds for trust overlap, so only the strongest counts.
Evidence best_ground_for_trust(const SenderInquiry& sender) {
    Evidence best;
    if (sender.is_reply) {
        best = {"replies", "answers a message that the recipient sent",
                reply_benefit * sender.standing};
    } else if (sender.is_proven && sender.is_contact) {
        best = {"replies", "the recipient has written to " + sender.author.address,
                contact_benefit * sender.standing};
    }
    if (sender.is_proven && sender.record.benefit() < best.weight) {
        best = {"history", sender.identity + " has a good record", sender.record.benefit()};
    }
    return best;
}

std::vector<Thresholds> thresholds_in_force(const Assessment& assessment) {
    std::vector<Thresholds> all{assessment.config.thresholds};
    for (const std::string& recipient : assessment.delivery.envelope.recipients) {
        all.push_back(thresholds_for(assessment.config, recipient));
    }
    return all;
}

// What some people said of other mail may flag this message, but not have it held or refused.
void weigh_bad_record(Assessment& assessment, double log_odds) {
    constexpr double just_short = 0.01;
    double weight = assessment.sender.record.penalty();
    if (weight == 0) return;
    for (const Thresholds& thresholds : thresholds_in_force(assessment)) {
        for (const std::optional<double> harsh : {thresholds.quarantine, thresholds.reject}) {
            if (harsh && log_odds < log_odds_of(*harsh))
                weight = std::min(weight, log_odds_of(*harsh) - log_odds - just_short);
        }
    }
    assessment.add({"history", assessment.sender.identity + " has a bad record", weight});
}

void weigh_impersonation(Assessment& assessment, const Impersonation& found, double log_odds) {
    const double threshold =
        std::ranges::max(thresholds_in_force(assessment), {}, &Thresholds::spam).spam;
    const double shortfall =
        std::max(log_odds_of(threshold) + impersonation_margin - log_odds, 0.0);
    assessment.is_impersonation = found.is_clear;
    assessment.sender.impersonation_weight = found.is_clear ? shortfall : suspicion_weight;
    assessment.add({"impersonation", found.description, assessment.sender.impersonation_weight});
}

void learn_from_outgoing(Assessment& assessment) {
    const Delivery& delivery = assessment.delivery;
    const KnownSenders& known = *assessment.snapshot.senders().history.trained;
    assessment.acquaintances =
        SentMail::of(delivery.message, delivery.envelope.sender, delivery.envelope.recipients)
            .acquaintances([&](const std::string& address) { return known.is_list(address); },
                           std::time(nullptr));
}

}  // namespace

void inquire_about_sender(Assessment& assessment) {
    Delivery& delivery = assessment.delivery;
    if (delivery.is_outgoing()) return learn_from_outgoing(assessment);
    const History& history = assessment.snapshot.senders().history;
    SenderInquiry& sender = assessment.sender;
    sender.author = Author::of(delivery.message);
    sender.identity = history.identity_of(sender.author);
    sender.record = history.record_of(sender.identity);
    sender.seems_signed = seems_signed(delivery.message, sender.author);
    sender.is_proven = delivery.from_is_proven = is_vouched_for(assessment);
    consult_correspondence(assessment);
    sender.impersonation = find_impersonation(delivery.message, sender.author, history);
    if (assessment.options.resolver != nullptr) prepare_questions(assessment);
}

bool needs_dns(const Assessment& assessment) { return !assessment.sender.questions.empty(); }

void ask_dns(Assessment& assessment) {
    const PipelineOptions& options = assessment.options;
    SenderInquiry& sender = assessment.sender;
    sender.answers.merge(
        options.resolver->ask(sender.questions, assessment.config.dns, options.wait_until));
}

void weigh_sender(Assessment& assessment) {
    if (assessment.delivery.is_outgoing()) return;
    const SenderInquiry& sender = assessment.sender;
    const bool is_disproved = settle_proof(assessment);
    if (!assessment.verdict) return;
    const double& log_odds = assessment.verdict->log_odds;
    if (sender.block_lists) {
        for (Evidence& listing : sender.block_lists->evidence(sender.answers))
            assessment.add(std::move(listing));
    }
    if (Evidence trust = best_ground_for_trust(sender); trust.weight < 0) {
        assessment.add(std::move(trust));
    } else if (sender.impersonation && (!sender.impersonation->is_spoofed || is_disproved)) {
        weigh_impersonation(assessment, *sender.impersonation, log_odds);
    }
    weigh_bad_record(assessment, log_odds);
}

}  // namespace nearword
