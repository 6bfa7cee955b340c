#include "daemon/filter.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "classifier/model/corrections.hpp"
#include "classifier/support/file_stamp.hpp"
#include "daemon/log.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/second_look_store.hpp"

namespace nearword {
namespace {

Failure with_remedy(const std::exception& error) {
    const auto* failure = dynamic_cast<const Failure*>(&error);
    if (failure == nullptr) return {Exit::io, error.what()};
    return {failure->exit(), std::string(error.what()) + "; `nearword train` rebuilds it"};
}

}  // namespace

std::shared_ptr<const Filter> Filter::load(const StateDirectory& state, const Filter* previous) {
    auto filter = std::make_shared<Filter>(previous != nullptr ? *previous : Filter());
    filter->problem_.reset();
    // Stamps come first, so that a file replaced while we load is found stale afterwards.
    filter->model_stamp_ = stamp_at(state.live_model());
    filter->corrections_stamp_ = stamp_at(state.corrections());
    try {
        filter->corrections_ = filter->corrections_stamp_ == no_file_stamp
                                   ? nullptr
                                   : std::make_shared<const Corrections>(state.corrections());
    } catch (const std::exception& error) {
        filter->problem_ = with_remedy(error);
    }
    if (filter->model_stamp_ == no_file_stamp) {
        filter->model_ = nullptr;  // an erasure removed it, so it must not live on here
        filter->problem_.emplace(
            Exit::no_input, state.root().string() + ": no model yet; `nearword train` makes one");
    } else if (previous == nullptr || previous->problem_ ||
               previous->model_stamp_ != filter->model_stamp_) {
        try {
            filter->model_ = open_model(state, state.live_model());
        } catch (const std::exception& error) {
            filter->problem_ = with_remedy(error);
        }
    }
    filter->load_second_look(state);
    return filter;
}

std::uint64_t Filter::second_look_stamp(const StateDirectory& state) const {
    return model_ ? stamp_at(second_look_path(state, model_->info().id)) : no_file_stamp;
}

void Filter::load_second_look(const StateDirectory& state) {
    const std::uint64_t stamp = second_look_stamp(state);
    if (std::exchange(second_look_stamp_, stamp) == stamp && second_look_) return;
    second_look_ = nullptr;
    if (stamp == no_file_stamp) return;
    try {
        second_look_ = std::make_shared<const StoredSecondLook>(
            state, second_look_path(state, model_->info().id));
    } catch (const std::exception& error) {
        if (!problem_) problem_ = with_remedy(error);
    }
}

bool Filter::is_stale(const StateDirectory& state) const {
    return stamp_at(state.live_model()) != model_stamp_ ||
           stamp_at(state.corrections()) != corrections_stamp_ ||
           second_look_stamp(state) != second_look_stamp_;
}

void Filter::look_again(const Message& message, Verdict& verdict, const JudgeOptions& options,
                        const RunEncoding& run) const {
    const std::string opening = opening_of(message);
    if (opening.empty()) return;
    using enum SecondLook::Detail;
    const auto detail = options.evidence == 0 ? none : run ? identities : subjects;
    try {
        const Encoding work = [stored = second_look_, opening] { return stored->encode(opening); };
        second_look_->look.apply(run ? run(work) : work(), verdict, detail);
    } catch (const std::exception& error) {
        const std::string remark = std::string("skipped: ") + error.what();
        verdict.evidence.push_back({std::string(SecondLook::evidence_group), remark});
        if (!run) log_warning("second look " + remark);
    }
}

std::optional<Verdict> Filter::judge(const Message& message, const JudgeOptions& options,
                                     const RunEncoding& run) const {
    if (!model_) return std::nullopt;
    Verdict verdict = model_->judge(message, options);
    if (second_look_ && options.near_words && SecondLook::is_unsure(verdict.log_odds))
        look_again(message, verdict, options, run);
    if (corrections_) corrections_->apply(message, verdict, options.evidence > 0);
    return verdict;
}

std::size_t Filter::correction_count() const { return corrections_ ? corrections_->size() : 0; }

std::string shortfall_of(const ModelInfo& info) {
    return fmt::format(
        "no verdict is acted on until `nearword train` has learned {} more ham and {} more spam",
        enough_ham - std::min(enough_ham, info.ham),
        enough_spam - std::min(enough_spam, info.spam));
}

}  // namespace nearword
