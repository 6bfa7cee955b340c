#include "daemon/server/screening.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "classifier/model/second_look.hpp"
#include "daemon/log.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_quick_bytes = 64 << 10;

// Led by the queue id, so that one grep joins it to Postfix's lines.
std::string log_line_of(const Decision& decision) {
    std::string line = fmt::format("{}: action={}, verdict={}",
                                   decision.queue_id.empty() ? "NOQUEUE" : decision.queue_id,
                                   decision.action, decision.verdict);
    if (decision.judgement) {
        line += fmt::format(", score={:.4f}, learned_enough={}", decision.judgement->score(),
                            decision.judgement->learned_enough ? "yes" : "no");
    }
    line += fmt::format(", size={}, scan_ms={:.1f}", decision.size,
                        static_cast<double>(decision.scan_time.count()) / 1000);
    const auto add = [&](std::string_view key, std::string_view value) {
        if (!value.empty()) line.append(", ").append(key).append("=").append(value);
    };
    add("model", decision.model);
    if (decision.judgement) add("second_look", SecondLook::summary_of(*decision.judgement));
    add("shadow_action", decision.shadow_action);
    if (decision.reason != name_of(Reason::score)) add("reason", decision.reason);
    add("limits", decision.note);
    add("why_unjudged", decision.why_unjudged);
    return line;
}

void count_time(Counters& counters, std::chrono::microseconds time) {
    const auto microseconds = static_cast<std::uint64_t>(time.count());
    const auto& bounds = Counters::scan_bounds_us;
    ++counters.scans_by_time.at(std::ranges::lower_bound(bounds, microseconds) - bounds.begin());
    counters.scan_us += microseconds;
}

}  // namespace

Screening::Screening(Service& service, Arrival arrival)
    : service_(service),
      config_(service.config()),
      filter_(service.filter()),
      arrival_(std::move(arrival)) {}

bool Screening::is_quick() const {
    return arrival_.size <= max_quick_bytes && !filter_->has_second_look();
}

void Screening::judge(std::string_view raw) {
    message_ = parse_message(raw, config_->read_options());
    verdict_ = filter_->judge(message_, {}, [this](Encoding work) {
        const SecondLookSettings& limits = config_->second_look;
        // The fast verdict must still be in time.
        const auto deadline = std::min(limits.deadline_ms, config_->limits.scan_ms / 2);
        return service_.encodings.run(std::move(work), limits.queue,
                                      std::chrono::milliseconds(deadline));
    });
    ruling_ = rule_if_possible(*config_, verdict_, message_, arrival_.envelope);
}

Outcome Screening::conclude() {
    if (!ruling_) return pass_unjudged("there is no model", std::move(message_));

    Ruling ruling = *ruling_;
    if (arrival_.subject_is_fixed) ruling.thresholds.subject_tag.reset();
    ruling.action = std::min(ruling.action, arrival_.harshest);
    if (ruling.action == Action::tag_subject && !ruling.thresholds.subject_tag) {
        ruling.action = Action::tag;
    }
    const bool shadow = config_->policy.shadow;
    const Action action = shadow ? Action::pass : ruling.action;
    const std::string model = filter_->model_id();
    const Thresholds& in_force = ruling.thresholds;

    Decision decision = begin_decision();
    decision.model = model;
    decision.thresholds = {in_force.unsure, in_force.spam, in_force.subject_tag,
                           in_force.quarantine, in_force.reject};
    decision.judgement = std::move(verdict_);
    decision.verdict = name_of(ruling.category);
    decision.action = name_of(action);
    if (shadow) decision.shadow_action = name_of(ruling.action);
    decision.reason = name_of(ruling.reason);
    for (const std::string_view limit : limits_passed(message_)) {
        decision.note.append(decision.note.empty() ? "" : " ").append(limit);
    }

    Counters& counters = service_.counters;
    ++counters.by_category.at(static_cast<std::size_t>(ruling.category));
    ++counters.by_action.at(static_cast<std::size_t>(action));
    if (!decision.note.empty()) ++counters.truncated;

    const std::string id = record(std::move(decision), std::move(message_));
    if (shadow) return {.shadow = true};
    return {false, action, ruling.points, marks_for(*config_, ruling, id, model)};
}

Outcome Screening::abandon(std::string_view cause) const {
    return pass_unjudged(cause, std::nullopt);
}

Decision Screening::begin_decision() const {
    Decision decision;
    decision.source = arrival_.source;
    decision.queue_id = arrival_.queue_id;
    decision.client = arrival_.envelope.client_address;
    decision.helo = arrival_.helo;
    decision.envelope_sender = arrival_.envelope.sender;
    decision.recipients = arrival_.envelope.recipients;
    decision.size = static_cast<std::int64_t>(arrival_.size);
    if (arrival_.truncated) decision.note = "truncated";
    decision.scan_time = std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now() - arrived_);
    return decision;
}

Outcome Screening::pass_unjudged(std::string_view cause, std::optional<Message> message) const {
    Decision decision = begin_decision();
    decision.action = name_of(Action::pass);
    decision.why_unjudged = cause;
    ++service_.counters.not_judged;
    const std::string id = record(std::move(decision), std::move(message));
    return {.shadow = config_->policy.shadow, .marks = marks_for_unjudged(id)};
}

std::string Screening::record(Decision decision, std::optional<Message> message) const {
    count_time(service_.counters, decision.scan_time);
    const LogQueue::Write write = decision.why_unjudged.empty() ? log_info : log_error;
    std::string line = log_line_of(decision);
    std::string id;
    if (config_->log.enabled) {
        id = service_.decisions.record(std::move(decision), std::move(message)).text();
        line.append(", id=").append(id);
    }
    service_.log.add(write, std::move(line));
    return id;
}

}  // namespace nearword
