#include "classifier/learning/blending.hpp"

#include <algorithm>
#include <utility>

#include "classifier/model/model.hpp"

namespace nearword::learning {
namespace {

// Each base score's share of the spread. A site's few mistakes say little about these, and nothing
// about evasion that has not yet come: fitting them made more errors than fixing them.
constexpr std::array shares{0.5F, 0.25F, 0.25F};
constexpr float usual_slope = 4.0F;
constexpr float slope_stiffness = 0.3F;
constexpr float bias_stiffness = 0.01F;

// Identity starts at its full worth. The starter model starts at less, the more mail a site has.
constexpr float identity_stiffness = 2.0F;
constexpr float starter_stiffness = 100.0F;
double usual_starter_factor(std::size_t messages) {
    return 0.25 + 100 / (300 + static_cast<double>(messages));
}

// For too few messages to hold any out.
constexpr std::size_t min_to_calibrate = 10;  // of each class
constexpr Blend uncalibrated_blend{.factors = {.margin = 2, .mean = 5, .extremes = 2}};

// A little ham leaves whole kinds of good mail unseen, which no held-out score can show. The
// log-odds are lowered by this over the root of the count of ham.
constexpr float unseen_ham_caution = 9.0F;

// As Platt did, take each label as slightly in doubt: a few messages cannot show certainty.
constexpr float doubt_in_messages = 0.3F;

constexpr double unlearned_ham_quantile = 0.87;

constexpr double least_passage_penalty = 0.7;
constexpr double passage_headroom = 1.5;  // over the spammiest passage of held-out ham
constexpr double spam_freed_by_padding = 0.17;

// A signal is worth half as much once this share of ham has it.
constexpr double ordinary_ham_share = 0.02;

double caution_for(double ham) {
    return unseen_ham_caution / std::sqrt(std::max<double>(ham, enough_ham));
}

struct Input {
    std::vector<double> values;
    double factor;
    double stiffness;  // how firmly the factor is held where it starts
};

// Logistic regression by Newton steps along one input at a time.
class Regression {
public:
    Regression(const std::vector<HeldOut>& rows, const SignalWeights& signals) {
        double spam = 0;
        double ham = 0;
        for (const HeldOut& row : rows) (row.label == Label::spam ? spam : ham) += row.weight;
        caution_ = caution_for(ham);
        for (const HeldOut& row : rows) {
            // A spam archive larger than the ham must not make every message look guilty.
            const bool is_spam = row.label == Label::spam;
            points_.push_back(
                {is_spam ? 1 - doubt_in_messages / (spam + 2) : doubt_in_messages / (ham + 2),
                 row.weight * (is_spam ? std::min(1.0, ham / spam) : 1),
                 log_odds_of(row.texts.front().signals, signals)});
        }
    }

    [[nodiscard]] double caution() const { return caution_; }

    void fit(std::span<Input> inputs) const {
        std::vector<double> scores;
        scores.reserve(points_.size());
        for (const Point& point : points_) scores.push_back(point.offset);
        std::vector<double> starts;
        for (const Input& input : inputs) {
            starts.push_back(input.factor);
            shift(scores, input, input.factor);
        }
        for (int round = 0; round < 200; ++round) {
            double moved = 0;
            for (std::size_t index = 0; index < inputs.size(); ++index) {
                const double step = newton_step(scores, inputs[index], starts[index]);
                inputs[index].factor += step;
                shift(scores, inputs[index], step);
                moved += std::abs(step);
            }
            if (moved < 1e-3) break;
        }
    }

private:
    struct Point {
        double target;
        double weight;
        double offset;
    };

    static void shift(std::vector<double>& scores, const Input& input, double step) {
        for (std::size_t at = 0; at < scores.size(); ++at) scores[at] += step * input.values[at];
    }

    [[nodiscard]] double newton_step(const std::vector<double>& scores, const Input& input,
                                     double start) const {
        double slope = input.stiffness * (start - input.factor);
        double curvature = input.stiffness;
        for (std::size_t at = 0; at < scores.size(); ++at) {
            const double chance = probability_of(scores[at]);
            const double value = input.values[at];
            slope += points_[at].weight * (points_[at].target - chance) * value;
            curvature += points_[at].weight * chance * (1 - chance) * value * value;
        }
        return std::clamp(slope / curvature, -0.5, 0.5);
    }

    std::vector<Point> points_;
    double caution_ = 0;
};

std::pair<double, double> mean_and_deviation(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    double mean = 0;
    double variance = 1e-6;
    for (const double value : values) mean += value / count;
    for (const double value : values) variance += (value - mean) * (value - mean) / count;
    return {mean, std::sqrt(variance)};
}

SignalWeights fit_signals(const std::vector<HeldOut>& rows) {
    double ham = 1;
    std::array<double, signal_facts.size()> seen{};
    for (const HeldOut& row : rows) {
        if (row.label != Label::ham) continue;
        ham += row.weight;
        for (std::size_t signal = 0; signal < seen.size(); ++signal) {
            if (row.texts.front().signals[signal]) seen.at(signal) += row.weight;
        }
    }
    SignalWeights weights{};
    for (std::size_t signal = 0; signal < seen.size(); ++signal) {
        weights.at(signal) =
            signal_facts.at(signal).log_odds / (1 + seen.at(signal) / ham / ordinary_ham_share);
    }
    return weights;
}

void fit_factors(const std::vector<HeldOut>& rows, Calibration& calibration) {
    const auto of_each = [&](auto value_of) {
        std::vector<double> values;
        values.reserve(rows.size());
        for (const HeldOut& row : rows) values.push_back(value_of(row.texts.front()));
        return values;
    };
    std::array<float, BaseScores::count> factors{};
    float centre = 0;
    for (std::size_t base = 0; base < BaseScores::count; ++base) {
        const auto [mean, deviation] = mean_and_deviation(
            of_each([&](const Predictors& text) { return text.site.values().at(base); }));
        factors.at(base) = shares.at(base) / deviation;
        centre += factors.at(base) * mean;
    }
    const Blend standard{{factors[0], factors[1], factors[2]}, -centre};
    std::array inputs{
        Input{of_each([&](const Predictors& text) { return standard.log_odds(text.site); }),
              usual_slope, slope_stiffness},
        Input{std::vector<double>(rows.size(), 1), 0, bias_stiffness},
        Input{of_each([](const Predictors& text) { return log_odds_of(text.identity); }),
              calibration.identity, identity_stiffness},
        Input{of_each([](const Predictors& text) { return text.starter; }), calibration.starter,
              starter_stiffness}};
    const Regression regression(rows, calibration.signals);
    regression.fit(inputs);

    // Labels that make no sense must give a model that knows nothing, not an inverted one.
    const float slope = std::max(0.0, inputs[0].factor);
    calibration.site = {
        {slope * factors[0], slope * factors[1], slope * factors[2]},
        static_cast<float>(inputs[1].factor - slope * centre - regression.caution())};
    calibration.identity = std::clamp(inputs[2].factor, 0.0, 1.0);
    calibration.starter = std::clamp(inputs[3].factor, 0.0, 1.0);
}

float quantile(std::vector<double> values, double share) {
    if (values.empty()) return 0;
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
    std::ranges::nth_element(values, place);
    return *place;
}

// As much as keeps passages from flagging any of the site's ham, but not so much that padding
// would free more than a small share of its spam.
float passage_penalty(const std::vector<HeldOut>& rows, const Calibration& calibration,
                      double caution) {
    double for_ham = 0;
    std::vector<double> of_spam;
    for (const HeldOut& row : rows) {
        double excess = -HUGE_VAL;
        for (const Predictors& text : row.texts) {
            excess = std::max(excess, calibration.score(text).excess);
        }
        const bool is_flagged =
            calibration.score(row.texts.front()).log_odds > default_spam_log_odds;
        if (row.label == Label::spam && is_flagged) of_spam.push_back(excess);
        if (row.label == Label::ham && !is_flagged) for_ham = std::max(for_ham, excess);
    }
    return std::max(
        least_passage_penalty + 1.5 * caution,
        std::min<double>(for_ham + passage_headroom, quantile(of_spam, spam_freed_by_padding)));
}

}  // namespace

Calibration calibrate(const std::vector<HeldOut>& rows,
                      const std::vector<Predictors>& starter_ham) {
    Calibration calibration{.site = uncalibrated_blend, .signals = fit_signals(rows)};
    if (rows.empty()) return calibration;
    calibration.identity = 1;
    calibration.starter = usual_starter_factor(rows.size());
    const std::size_t ham = std::ranges::count(rows, Label::ham, &HeldOut::label);
    if (std::min(ham, rows.size() - ham) >= min_to_calibrate) fit_factors(rows, calibration);

    std::vector<double> scores;
    for (const Predictors& text : starter_ham) {
        if (text.foreign < 0.1) scores.push_back(calibration.site.log_odds(text.site));
    }
    calibration.unlearned_ham = quantile(std::exchange(scores, {}), unlearned_ham_quantile);
    for (const HeldOut& row : rows) {
        if (row.label == Label::spam) scores.push_back(calibration.fitted(row.texts.front()));
    }
    calibration.usual_spam = quantile(scores, 0.5);
    calibration.passage_penalty = passage_penalty(rows, calibration, caution_for(ham));
    return calibration;
}

}  // namespace nearword::learning
