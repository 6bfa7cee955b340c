#include "daemon/config/policy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "classifier/mail/address.hpp"
#include "classifier/support/ascii.hpp"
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

Reason reason_for(const ListSettings& lists, const Verdict& verdict, const Message& message,
                  const Envelope& envelope) {
    if (message.text.find(gtube) != std::string::npos) return Reason::gtube;
    const bool lists_senders = !lists.allow_senders.empty() || !lists.block_senders.empty();
    const std::string from = lists_senders ? parse_address(message.header("from")).address : "";
    const bool from_is_proven = std::ranges::binary_search(message.traits, "auth:aligned");
    if (in_networks(envelope.client_address, lists.allow_clients) ||
        (from_is_proven && is_listed(from, lists.allow_senders))) {
        return Reason::allow_list;
    }
    if (in_networks(envelope.client_address, lists.block_clients) ||
        is_listed(from, lists.block_senders) || is_listed(envelope.sender, lists.block_senders)) {
        return Reason::block_list;
    }
    return verdict.learned_enough ? Reason::score : Reason::untrained;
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

std::string_view name_of(Category category) {
    return std::array{"ham", "unsure", "spam"}.at(static_cast<std::size_t>(category));
}

std::string_view name_of(Action action) {
    constexpr std::array names{"pass", "tag", "tag_subject", "quarantine", "reject"};
    return names.at(static_cast<std::size_t>(action));
}

std::string_view name_of(Reason reason) {
    constexpr std::array names{"score", "untrained", "allow_list", "block_list", "gtube"};
    return names.at(static_cast<std::size_t>(reason));
}

Category category_of(double log_odds, const Thresholds& thresholds) {
    if (reaches(log_odds, thresholds.spam)) return Category::spam;
    return reaches(log_odds, thresholds.unsure) ? Category::unsure : Category::ham;
}

Action action_of(double log_odds, const Thresholds& thresholds) {
    if (!reaches(log_odds, thresholds.spam)) return Action::pass;
    if (reaches(log_odds, thresholds.reject)) return Action::reject;
    if (reaches(log_odds, thresholds.quarantine)) return Action::quarantine;
    return reaches(log_odds, thresholds.subject_tag) ? Action::tag_subject : Action::tag;
}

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

double points_of(double log_odds, const Thresholds& thresholds) {
    return log_odds - log_odds_of(thresholds.spam) + required_points;
}

Ruling rule_on(const Config& config, const Verdict& verdict, const Message& message,
               const Envelope& envelope) {
    constexpr double certain = std::numeric_limits<double>::infinity();
    Ruling ruling{.reason = reason_for(config.lists, verdict, message, envelope),
                  .score = verdict.score()};
    double log_odds = verdict.log_odds;
    if (ruling.reason == Reason::allow_list) log_odds = -certain;
    if (ruling.reason == Reason::block_list || ruling.reason == Reason::gtube) log_odds = certain;

    ruling.thresholds = mildest_thresholds(config, log_odds, envelope.recipients);
    ruling.category = category_of(log_odds, ruling.thresholds);
    if (ruling.reason != Reason::untrained) ruling.action = action_of(log_odds, ruling.thresholds);

    // Sieve and Exim rules compare the points, so those must agree with the flag.
    const double points = std::floor(points_of(verdict.log_odds, ruling.thresholds) * 10) / 10;
    ruling.points = ruling.flagged() ? std::max(points, required_points)
                                     : std::min(points, required_points - 0.1);
    return ruling;
}

std::optional<Ruling> rule_if_possible(const Config& config, const std::optional<Verdict>& verdict,
                                       const Message& message, const Envelope& envelope) {
    if (verdict) return rule_on(config, *verdict, message, envelope);
    const Ruling ruling = rule_on(config, Verdict(), message, envelope);
    if (ruling.reason == Reason::untrained) return std::nullopt;
    return ruling;
}

std::string status_text(const Ruling& ruling, std::string_view id, std::string_view model) {
    std::string text =
        fmt::format("{}, score={:.1f} required={:.1f} verdict={}\n\tprobability={:.4f}",
                    ruling.flagged() ? "Yes" : "No", ruling.points, required_points,
                    name_of(ruling.category), ruling.score);
    if (!id.empty()) text.append(" id=").append(id);
    if (!model.empty()) text.append(" model=").append(model);
    if (ruling.reason != Reason::score) text.append("\n\treason=").append(name_of(ruling.reason));
    return text;
}

}  // namespace nearword
