#include "classifier/learning/blending.hpp"

#include <algorithm>

#include "classifier/model/model.hpp"

namespace nearword::learning {
namespace {

// A site's few mistakes say little about the blend, and nothing about evasion that has not yet
// come. So the fit starts from these shares of the score's spread, and needs evidence to move.
constexpr float margin_share = 0.6F;
constexpr float mean_share = 0.22F;
constexpr float extremes_share = 0.18F;
constexpr float share_stiffness = 60.0F;
constexpr float usual_slope = 4.0F;
constexpr float slope_stiffness = 0.3F;
constexpr float bias_stiffness = 0.01F;

// A little ham leaves whole kinds of good mail unseen, which no held-out score can show. The
// log-odds are lowered by this over the root of the count of ham.
constexpr float unseen_ham_caution = 9.0F;

// As Platt did, take each label as slightly in doubt: a few messages cannot show certainty.
constexpr float doubt_in_messages = 0.3F;

// A signal is worth half as much once this share of ham has it.
constexpr double ordinary_ham_share = 0.02;

struct Input {
    std::vector<double> values;
    double factor;
    double stiffness;  // how firmly the factor is held where it starts
};

// Logistic regression by Newton steps along one input at a time.
class Regression {
public:
    Regression(const std::vector<Row>& rows, const SignalWeights& signals) {
        double spam = 0;
        double ham = 0;
        for (const Row& row : rows) (row.label == Label::spam ? spam : ham) += row.weight;
        caution_ = unseen_ham_caution / std::sqrt(std::max<double>(ham, enough_ham));
        for (const Row& row : rows) {
            // A spam archive larger than the ham must not make every message look guilty.
            const bool is_spam = row.label == Label::spam;
            points_.push_back(
                {is_spam ? 1 - doubt_in_messages / (spam + 2) : doubt_in_messages / (ham + 2),
                 row.weight * (is_spam ? std::min(1.0, ham / spam) : 1),
                 log_odds_of(row.signals, signals)});
        }
    }

    [[nodiscard]] double caution() const { return caution_; }

    void fit(std::vector<Input>& inputs) const {
        std::vector<double> scores;
        for (const Point& point : points_) scores.push_back(point.offset);
        std::vector<double> starts;
        for (const Input& input : inputs) {
            starts.push_back(input.factor);
            shift(scores, input, input.factor);
        }
        for (int round = 0; round < 60; ++round) {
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

// Scales the values to mean 0 and deviation 1, and returns what they were.
std::pair<double, double> standardise(std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    double mean = 0;
    double variance = 1e-6;
    for (const double value : values) mean += value / count;
    for (const double value : values) variance += (value - mean) * (value - mean) / count;
    const double deviation = std::sqrt(variance);
    for (double& value : values) value = (value - mean) / deviation;
    return {mean, deviation};
}

}  // namespace

SignalWeights fit_signals(const std::vector<Row>& rows) {
    double ham = 1;
    std::array<double, signal_facts.size()> seen{};
    for (const Row& row : rows) {
        if (row.label != Label::ham) continue;
        ham += row.weight;
        for (std::size_t signal = 0; signal < seen.size(); ++signal) {
            if (row.signals[signal]) seen.at(signal) += row.weight;
        }
    }
    SignalWeights weights{};
    for (std::size_t signal = 0; signal < seen.size(); ++signal) {
        weights.at(signal) =
            signal_facts.at(signal).log_odds / (1 + seen.at(signal) / ham / ordinary_ham_share);
    }
    return weights;
}

Blend fit_blend(const std::vector<Row>& rows, const std::vector<BaseScores>& held_out,
                const SignalWeights& signals) {
    const std::array<double, BaseScores::count> shares{margin_share, mean_share, extremes_share};
    std::array<std::pair<double, double>, BaseScores::count> spreads;
    std::vector<Input> each;
    std::vector<Input> together{{std::vector<double>(rows.size()), usual_slope, slope_stiffness},
                                {std::vector<double>(rows.size(), 1), 0, bias_stiffness}};
    for (std::size_t view = 0; view < BaseScores::count; ++view) {
        std::vector<double>& values = each.emplace_back().values;
        for (const BaseScores& scores : held_out) values.push_back(scores.values().at(view));
        spreads.at(view) = standardise(values);
        for (std::size_t at = 0; at < rows.size(); ++at)
            together[0].values[at] += shares.at(view) * values[at];
    }
    const Regression regression(rows, signals);
    regression.fit(together);
    for (std::size_t view = 0; view < BaseScores::count; ++view) {
        each[view].factor = together[0].factor * shares.at(view);
        each[view].stiffness = share_stiffness;
    }
    each.push_back(together[1]);
    regression.fit(each);

    std::array<float, BaseScores::count> factors{};
    double bias = each.back().factor - regression.caution();
    for (std::size_t view = 0; view < BaseScores::count; ++view) {
        // Labels that make no sense must give a model that knows nothing, not an inverted one.
        factors.at(view) = std::max(0.0, each[view].factor) / spreads.at(view).second;
        bias -= factors.at(view) * spreads.at(view).first;
    }
    return {{factors[0], factors[1], factors[2]}, static_cast<float>(bias)};
}

}  // namespace nearword::learning
