// What the settings make of a verdict. Pure: the milter, spamd, `check`, `tune` and the web page
// all decide here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"
#include "daemon/config/config.hpp"

namespace nearword {

enum class Category { ham, unsure, spam };

// Mildest first. From `tag` on, the message is flagged as spam.
enum class Action { pass, tag, tag_subject, quarantine, reject };

// What settled the action.
enum class Reason { score, untrained, allow_list, block_list, gtube };

std::string_view name_of(Category category);
std::string_view name_of(Action action);
std::string_view name_of(Reason reason);

Category category_of(double log_odds, const Thresholds& thresholds);
Action action_of(double log_odds, const Thresholds& thresholds);

// Those of the address, else of its domain, else the global ones.
const Thresholds& thresholds_for(const Config& config, std::string_view recipient);

// SpamAssassin-style points: log-odds shifted so that the spam threshold is `required_points`.
inline constexpr double required_points = 5.0;
double points_of(double log_odds, const Thresholds& thresholds);

// What the mail server knows of a message. Addresses have no angle brackets.
struct Envelope {
    std::string client_address;
    std::string sender;
    std::vector<std::string> recipients;
};

struct Ruling {
    Category category = Category::ham;  // by the score, unless a list or GTUBE settles it
    Action action = Action::pass;       // shadow mode logs it and does not take it
    Reason reason = Reason::score;
    Thresholds thresholds;  // of the recipient with the mildest action
    double score = 0;       // the probability that the model gave
    double points = 0;      // to a tenth; reaches required_points only if the message is flagged

    [[nodiscard]] bool flagged() const { return action != Action::pass; }
};

Ruling rule_on(const Config& config, const Verdict& verdict, const Message& message,
               const Envelope& envelope = {});

// For mail that is on its way whether or not there is a model. Without a verdict there is no
// ruling, unless a list or GTUBE settles it.
std::optional<Ruling> rule_if_possible(const Config& config, const std::optional<Verdict>& verdict,
                                       const Message& message, const Envelope& envelope = {});

inline constexpr std::string_view flag_header = "X-Spam-Flag";  // "YES", on flagged mail only
inline constexpr std::string_view status_header = "X-Spam-Status";

// "Yes, score=7.3 required=5.0 verdict=spam probability=0.9890 id=... model=...", folded with LF
// and tab. An empty id or model is left out.
std::string status_text(const Ruling& ruling, std::string_view id, std::string_view model);

}  // namespace nearword
