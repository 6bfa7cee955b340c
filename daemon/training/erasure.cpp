#include "daemon/training/erasure.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "classifier/support/ascii.hpp"
#include "daemon/log.hpp"
#include "daemon/store/decision_query.hpp"
#include "daemon/store/sample_labels.hpp"
#include "daemon/store/vector_store.hpp"
#include "daemon/training/publication.hpp"

namespace nearword {
namespace {

constexpr std::array<std::string_view, 5> address_headers{"from", "sender", "reply-to", "to", "cc"};

// As a whole: ann@example.org is not in joann@example.org.
bool lists_address(std::string_view header, std::string_view address) {
    const std::string value = lowered(header);
    const auto is_edge = [&](std::size_t position) {
        return position >= value.size() ||
               std::string_view(" \t<>,;:()\"'").find(value[position]) != std::string_view::npos;
    };
    for (std::size_t at = value.find(address); at != std::string::npos;
         at = value.find(address, at + 1)) {
        if (is_edge(at - 1) && is_edge(at + address.size())) return true;
    }
    return false;
}

bool involves(const Message& message, std::string_view address) {
    return std::ranges::any_of(message.headers, [&](const Header& header) {
        return std::ranges::count(address_headers, header.name) > 0 &&
               lists_address(header.value, address);
    });
}

bool is_party(DecisionLog& log, const std::string& address) {
    return !find_decisions(log, {.sender = address, .limit = 1}).empty() ||
           !find_decisions(log, {.recipient = address, .limit = 1}).empty();
}

std::shared_ptr<const VectorTable> vectors_of_live_model(const StateDirectory& state) {
    const std::optional<ModelRecord> live = live_model_record(state);
    const VectorStore tables(state.root());
    try {
        if (!live) return tables.current_for_training();
        return live->info.vectors.empty() ? nullptr : tables.find(live->info.vectors);
    } catch (const Failure& failure) {
        log_warning(std::string("refitting without vectors: ") + failure.what());
        return nullptr;
    }
}

// An imported model never saw this state's samples, so it stays.
Retraining refit(const StateDirectory& state, const TrainingLock& lock, SampleStore& store,
                 const TrainingSettings& settings) {
    const std::optional<ModelRecord> live = live_model_record(state);
    if (live && live->imported()) {
        publish_corrections(state, settings, store);
        return {Retraining::Outcome::unchanged, {}, open_model(state, state.live_model())};
    }
    Retraining retraining = retrain(state, lock, store, settings,
                                    {.vectors = vectors_of_live_model(state), .force = true});
    if (!retraining.model) std::filesystem::remove(state.live_model());
    return retraining;
}

}  // namespace

Erasure withdraw_labels_of(const StateDirectory& state, const TrainingSettings& settings,
                           const std::string& submitter) {
    const TrainingLock lock(state);
    SampleStore store(state);
    Transaction transaction(store.database());
    const std::vector<SampleId> samples = withdraw_submitter(store, lowered(submitter));
    if (samples.empty()) throw Failure(Exit::no_input, "no labels from " + submitter);
    transaction.commit();
    mark_decisions(state, store, samples);
    return {.samples = samples.size(), .retraining = refit(state, lock, store, settings)};
}

Erasure erase_address(const StateDirectory& state, const TrainingSettings& settings,
                      const std::string& address, bool force) {
    const TrainingLock lock(state);
    SampleStore store(state);
    DecisionLog log(state.decisions());
    const std::string wanted = lowered(address);
    const auto names_them = [&](const Message& message) { return involves(message, wanted); };
    // Only the samples know who labelled what, and only the log knows blind copies. Each store
    // keeps what it alone knows until the other has acted on it, so that a rerun finds the rest.
    std::set<std::string> identities = identities_involving(store, wanted, names_them);
    std::set<std::string> logged = log.identities_involving(wanted, names_them);
    // Once the rows are gone, only this file says that models and journals still hold the mail.
    const Path unfinished = state.root() / "erasure-unfinished";
    if (identities.empty() && logged.empty() && !is_party(log, wanted) && !force &&
        !std::filesystem::exists(unfinished)) {
        throw Failure(Exit::no_input,
                      "no sample or decision involves " + address +
                          ", so nothing was changed\n"
                          "a model may still hold words of mail whose sample has expired or was "
                          "forgotten; add --force to refit and delete all earlier models anyway");
    }
    replace_file(unfinished, "");
    Erasure erasure{.decisions = log.erase_messages(identities)};
    identities.merge(logged);
    Transaction transaction(store.database());
    for (const std::string& identity : identities) {
        const std::optional<Sample> sample = store.find(identity);
        if (sample && sample->custody == Custody::held) ++erasure.samples;
        store.forget(identity);
    }
    forget_rate(store, wanted);
    transaction.commit();
    erasure.decisions += log.erase_messages(identities);
    erasure.decisions += log.erase_address(wanted);  // mail that was not read has no identity
    erasure.retraining = refit(state, lock, store, settings);
    remove_old_models(state, lock);
    store.scrub();
    log.scrub();  // last, because any reader of the log can make it fail
    std::filesystem::remove(unfinished);
    return erasure;
}

}  // namespace nearword
