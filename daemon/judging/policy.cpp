#include "daemon/judging/policy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "classifier/mail/address.hpp"
#include "classifier/text/ascii.hpp"
#include "daemon/config/endpoint.hpp"

namespace nearword {
namespace {

// SpamAssassin's test string. It is split so that this file can be sent by mail.
constexpr std::string_view gtube =
    "XJS*C4JDBQADN1.NSBN3*2IDNEN*"
    "GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X";

bool reaches(double log_odds, std::optional<double> threshold) {
    return threshold && log_odds >= log_odds_of(*threshold);
}

Category category_of(double log_odds, const Thresholds& thresholds) {
    if (reaches(log_odds, thresholds.spam)) return Category::spam;
    return reaches(log_odds, thresholds.unsure) ? Category::unsure : Category::ham;
}

Action action_of(double log_odds, const Thresholds& thresholds, Action harshest = Action::reject) {
    if (!reaches(log_odds, thresholds.spam)) return Action::pass;
    for (const auto& [action, threshold] :
         {std::pair(Action::reject, thresholds.reject),
          std::pair(Action::quarantine, thresholds.quarantine),
          std::pair(Action::tag_subject, thresholds.subject_tag)}) {
        if (action <= harshest && reaches(log_odds, threshold)) return action;
    }
    return std::min(Action::tag, harshest);
}

// Sieve and Exim rules compare the points, so those must agree with the flag.
double points_of(double log_odds, const Decision& decision) {
    const double exact = log_odds - log_odds_of(decision.thresholds.spam) + required_points;
    const double points = std::floor(exact * 10) / 10;
    return decision.flagged() ? std::max(points, required_points)
                              : std::min(points, required_points - 0.1);
}

std::string_view domain_of(std::string_view address) {
    return address.substr(address.rfind('@') + 1);
}

bool is_listed(std::string_view address, const Strings& entries) {
    const std::string_view domain = domain_of(address);
    return std::ranges::any_of(entries, [&](std::string_view entry) {
        if (entry.starts_with('@')) entry.remove_prefix(1);
        return equal_ignoring_case(entry, address) || equal_ignoring_case(entry, domain);
    });
}

Reason reason_for(const ListSettings& lists, const Delivery& delivery, bool learned_enough) {
    const Message& message = delivery.message;
    const Envelope& envelope = delivery.envelope;
    if (message.text.find(gtube) != std::string::npos) return Reason::gtube;
    const bool lists_senders = !lists.allow_senders.empty() || !lists.block_senders.empty();
    const std::string from = lists_senders ? parse_address(message.header("from")).address : "";
    if (in_networks(envelope.client, lists.allow_clients) ||
        (delivery.from_is_proven && is_listed(from, lists.allow_senders))) {
        return Reason::allow_list;
    }
    if (in_networks(envelope.client, lists.block_clients) || is_listed(from, lists.block_senders) ||
        is_listed(envelope.sender, lists.block_senders)) {
        return Reason::block_list;
    }
    return learned_enough ? Reason::score : Reason::untrained;
}

const Thresholds& mildest_thresholds(const Config& config, double log_odds,
                                     const Strings& recipients) {
    if (recipients.empty() || config.recipients.empty()) return config.thresholds;
    const auto harshness = [&](const std::string& recipient) {
        const Thresholds& own = thresholds_for(config, recipient);
        return std::pair(action_of(log_odds, own), category_of(log_odds, own));
    };
    return thresholds_for(config, *std::ranges::min_element(recipients, {}, harshness));
}

}  // namespace

const Thresholds& thresholds_for(const Config& config, std::string_view recipient) {
    const std::string address = lowered(recipient);
    const std::string domain(domain_of(address));
    const std::string without_extension =
        address.substr(0, address.find_first_of("+@")) + '@' + domain;
    for (const std::string* key : {&address, &without_extension, &domain}) {
        const auto found = config.recipients.find(*key);
        if (found != config.recipients.end()) return found->second;
    }
    return config.thresholds;
}

bool is_allowed_sender(const Config& config, const Message& message) {
    const Strings& allowed = config.lists.allow_senders;
    return !allowed.empty() && is_listed(parse_address(message.header("from")).address, allowed);
}

Decision apply_policy(const Config& config, const Delivery& delivery,
                      std::optional<Verdict> verdict) {
    const Reason reason = reason_for(config.lists, delivery, verdict && verdict->learned_enough);
    if (!verdict && reason == Reason::untrained) return {.why_unjudged = "there is no model"};

    constexpr double certain = std::numeric_limits<double>::infinity();
    const double scored = verdict ? verdict->log_odds : 0;
    double log_odds = scored;
    if (reason == Reason::allow_list) log_odds = -certain;
    if (reason == Reason::block_list || reason == Reason::gtube) log_odds = certain;

    const Thresholds& own = mildest_thresholds(config, log_odds, delivery.envelope.recipients);
    Decision decision{.verdict = std::move(verdict), .reason = reason, .thresholds = own};
    if (delivery.subject_is_fixed) decision.thresholds.subject_tag.reset();
    const Action harshest = reason == Reason::untrained ? Action::pass : delivery.harshest;
    decision.category = category_of(log_odds, own);
    decision.action = action_of(log_odds, decision.thresholds, harshest);
    // Our mistake must not follow a user's mail to its reader, so it is never marked.
    if (delivery.is_outgoing() &&
        (!config.policy.scan_authenticated || decision.action < Action::quarantine)) {
        decision.action = Action::pass;
        decision.reason = Reason::authenticated;
    }
    decision.tags_subject = decision.action >= Action::tag_subject &&
                            reaches(log_odds, decision.thresholds.subject_tag);
    decision.points = points_of(scored, decision);
    return decision;
}

}  // namespace nearword
