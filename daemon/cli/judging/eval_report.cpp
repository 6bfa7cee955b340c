#include "daemon/cli/judging/eval_report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "classifier/model/interval.hpp"
#include "classifier/text/unicode.hpp"
#include "daemon/json_text.hpp"
#include "daemon/review/numbers.hpp"

namespace nearword {
namespace {

constexpr double usual_ham_lost = 0.005;
constexpr std::size_t mistakes_shown = 5;  // of each class
constexpr std::size_t max_mailboxes_shown = 20;

std::string text_of(const Rate& rate) {
    return fmt::format("{:>5} {:>7} ({})", rate.hits, percent(rate.share()),
                       percent_range(rate.interval()));
}

TradeOff trade_off_of(const EvalReport& report) {
    std::vector<LabelledScore> outcomes;
    outcomes.reserve(report.mail.size());
    for (const JudgedMail& judged : report.mail) outcomes.push_back(judged.outcome);
    return TradeOff(outcomes);
}

std::set<double> thresholds_of(const EvalReport& report) {
    return {0.5, 0.8, 0.9, 0.95, 0.99, 0.999, report.spam_threshold};
}

std::pair<Rate, Rate> errors_at(const TradeOff& errors, double threshold) {
    return {{errors.ham_lost(log_odds_of(threshold)), errors.ham()},
            {errors.spam_missed(log_odds_of(threshold)), errors.spam()}};
}

std::vector<const JudgedMail*> worst_mistakes(const EvalReport& report, Label label) {
    const auto rightness = [&](const JudgedMail* judged) {
        return sign_of(label) * judged->outcome.log_odds;
    };
    std::vector<const JudgedMail*> wrong;
    for (const JudgedMail& judged : report.mail) {
        if (judged.outcome.label == label && rightness(&judged) < 0) wrong.push_back(&judged);
    }
    std::ranges::stable_sort(wrong, {}, rightness);
    wrong.resize(std::min(wrong.size(), mistakes_shown));
    return wrong;
}

// So that newsletters or receipts can be given as a mailbox of their own.
std::map<std::string, Rate> errors_by_mailbox(const EvalReport& report) {
    std::map<std::string, Rate> rates;
    for (const JudgedMail& judged : report.mail) {
        if (judged.mailbox.empty()) continue;
        const bool flagged = judged.outcome.log_odds >= log_odds_of(report.spam_threshold);
        Rate& rate = rates[judged.mailbox];
        rate.hits += flagged != (judged.outcome.label == Label::spam) ? 1 : 0;
        ++rate.trials;
    }
    if (rates.size() > max_mailboxes_shown) rates.clear();
    return rates;
}

// Both axes are logarithmic: ham lost from 0.01% to 10%, spam missed from 100% down to 0.1%.
constexpr int curve_columns = 49;
constexpr int curve_rows = 13;

double ham_lost_at(int column) { return 1e-4 * std::pow(1000, column / (curve_columns - 1.0)); }

void print_curve(const TradeOff& errors) {
    std::vector<std::string> rows(curve_rows, std::string(curve_columns, ' '));
    for (int column = 0; column < curve_columns; ++column) {
        const double missed = std::max(1e-3, errors.missed_when_losing(ham_lost_at(column)));
        rows[std::lround(-std::log10(missed) / 3 * (curve_rows - 1))][column] = '*';
    }
    fmt::print("\nspam missed\n");
    for (int row = 0; row < curve_rows; ++row) {
        const std::string label = row % 4 == 0 ? percent(std::pow(10, -row / 4)) : "";
        fmt::print("{:>7} |{}\n", label, rows[row].substr(0, rows[row].rfind('*') + 1));
    }
    fmt::print("        +{:-<{}}\n         {:16}{:16}{:16}10% ham lost\n", "", curve_columns,
               "0.01%", "0.1%", "1%");
}

}  // namespace

void print_as_text(const EvalReport& report) {
    const TradeOff errors = trade_off_of(report);
    fmt::print("Judged {} ham and {} spam {}.\n", errors.ham(), errors.spam(), report.method);
    fmt::print("1-AUC is {:.4f}%; {} of spam is missed when {} of ham is lost.\n",
               100 * errors.misranked(), percent(errors.missed_when_losing(usual_ham_lost)),
               percent(usual_ham_lost));
    fmt::print("\nthreshold  {:36}{}\n", "ham lost (95% interval)", "spam missed (95% interval)");
    for (const double threshold : thresholds_of(report)) {
        const auto [lost, missed] = errors_at(errors, threshold);
        fmt::print("{:<9}  {:36}{}{}\n", threshold, text_of(lost), text_of(missed),
                   threshold == report.spam_threshold ? "  in force" : "");
    }
    if (const auto rates = errors_by_mailbox(report); !rates.empty()) {
        fmt::print("\nMistakes by mailbox, at the threshold in force\n");
        for (const auto& [mailbox, rate] : rates)
            fmt::print("  {:36}{}\n", text_of(rate), printable(mailbox));
    }
    print_curve(errors);
    for (const Label label : {Label::ham, Label::spam}) {
        const auto mistakes = worst_mistakes(report, label);
        if (!mistakes.empty()) fmt::print("\nWorst {}\n", name_of(label));
        for (const JudgedMail* judged : mistakes) {
            fmt::print("  {:.4f}  {}  {}\n", probability_of(judged->outcome.log_odds),
                       printable(judged->name), printable(shortened(judged->subject, 60)));
        }
    }
}

void print_as_json(const EvalReport& report) {
    const TradeOff errors = trade_off_of(report);
    boost::json::array thresholds;
    for (const double threshold : thresholds_of(report)) {
        const auto [lost, missed] = errors_at(errors, threshold);
        thresholds.push_back({{"threshold", threshold},
                              {"ham_lost", rate_as_json(lost)},
                              {"spam_missed", rate_as_json(missed)}});
    }
    boost::json::array curve;
    for (int column = 0; column < curve_columns; ++column) {
        curve.push_back({{"ham_lost", ham_lost_at(column)},
                         {"spam_missed", errors.missed_when_losing(ham_lost_at(column))}});
    }
    boost::json::object mailboxes;
    for (const auto& [mailbox, rate] : errors_by_mailbox(report))
        mailboxes[mailbox] = rate_as_json(rate);
    boost::json::array worst;
    for (const Label label : {Label::ham, Label::spam}) {
        for (const JudgedMail* judged : worst_mistakes(report, label)) {
            worst.push_back({{"label", name_of(label)},
                             {"score", probability_of(judged->outcome.log_odds)},
                             {"path", judged->name},
                             {"subject", judged->subject}});
        }
    }
    fmt::print(
        "{}\n",
        json_text({{"method", report.method},
                   {"ham", errors.ham()},
                   {"spam", errors.spam()},
                   {"one_minus_auc", errors.misranked()},
                   {"missed_at_half_percent_lost", errors.missed_when_losing(usual_ham_lost)},
                   {"thresholds", thresholds},
                   {"mailboxes", mailboxes},
                   {"curve", curve},
                   {"worst", worst}}));
}

}  // namespace nearword
