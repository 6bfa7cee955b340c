#include "daemon/site/forwarding.hpp"

#include "daemon/labels/erasure.hpp"
#include "daemon/labels/protocol.hpp"
#include "daemon/site/limits.hpp"
#include "daemon/store/decision_log.hpp"
#include "daemon/store/decision_meaning.hpp"
#include "daemon/store/hosts.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_forwarded_rows = 1000;
constexpr std::size_t max_forwarded_bytes = 16 << 20;
constexpr std::chrono::seconds late_after{3};

// Applies what the site has said of these decisions while they waited.
void bring_up_to_date(const Store& store, std::vector<LogEntry>& entries, bool are_late) {
    SampleStore samples = store.samples();
    const std::int64_t oldest = seconds_of(entries.front().decision.id.time());
    Erasures(samples, oldest).apply_to(entries);
    if (!site_keeps_content(samples)) {
        for (LogEntry& entry : entries) entry.content.clear();
    }
    if (!are_late) return;
    const std::map<std::string, Label> labels = samples.labels_since(oldest);
    for (LogEntry& entry : entries) {
        const auto found = labels.find(entry.identity);
        if (found != labels.end()) entry.decision.label = found->second;
    }
}

void forward_losses(DecisionLog& spool, const Store& store) {
    const std::int64_t lost = spool.losses().decisions;
    if (lost == 0) return;
    store.decisions().add_losses(lost);
    spool.add_losses(-lost);
}

// The caller holds the lock on forwarding.
bool forward_oldest(const Store& store, bool is_backlog) {
    DecisionLog spool = store.decision_spool();
    forward_losses(spool, store);
    if (spool.count(1) == 0) return false;
    DecisionLog log = store.decisions();
    std::vector<LogEntry> entries = spool.oldest(max_forwarded_rows, max_forwarded_bytes);
    if (entries.empty()) return false;

    const std::string host = Hosts(store).own_name();
    std::vector<std::int64_t> ids;
    for (LogEntry& entry : entries) {
        ids.push_back(entry.decision.id.number);
        entry.decision.host = host;
    }
    const DecisionId first{ids.front()};
    const bool are_late = is_backlog || first.time() < present_moment() - late_after;
    Transaction arrival(log.database());  // an erasure is noted before this, or waits for it
    bring_up_to_date(store, entries, are_late);
    log.insert(entries);
    arrival.commit();
    if (are_late) index_meanings_again_from(log, first);

    Transaction removal(spool.database());
    spool.remove(ids);
    removal.commit();
    return true;
}

}  // namespace

bool forward_some_decisions(const Store& store, bool is_backlog) {
    const FileDescriptor one_at_a_time = store.try_lock_forwarding();
    return one_at_a_time && forward_oldest(store, is_backlog);
}

void empty_spools(const Store& store, const Config& config) {
    if (store.is_shared()) {
        const FileDescriptor one_at_a_time = store.lock_forwarding();
        while (forward_oldest(store, true)) continue;
    }
    if (!take_spooled_labels(store, config)) erase_spooled_labels(store, config);
    // The daemon removes them, and storing them twice does no harm.
    if (const std::vector<Acquaintance> waiting = store.spooled_acquaintances(); !waiting.empty()) {
        SampleStore samples = store.samples();
        samples.transaction([&] { samples.add_acquaintances(waiting); });
    }
}

}  // namespace nearword
