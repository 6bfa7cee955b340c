// All that nearword has learned and decided. Nothing outside this folder knows where or how it is
// kept. A Store is a small handle that any thread may copy and use; each part that it hands out
// is for one thread. Errors throw Failure.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/store/state_directory.hpp"

namespace nearword {

class Bundle;
class BundleWriter;
class DecisionLog;
class ModelStore;
class SampleStore;
class VectorStore;
struct Change;

// Held by whoever changes models or deletes samples. It is released however the process ends.
class TrainingLock {
    friend class Store;
    explicit TrainingLock(FileDescriptor file) : file_(std::move(file)) {}
    FileDescriptor file_;
};

class Store {
public:
    // Creates the state directory if need be, and closes it to other users.
    explicit Store(const Path& state) : state_(state) {}

    // Whether a model was ever made live there. It creates nothing.
    static bool has_model(const Path& state);

    [[nodiscard]] std::string name() const { return state_.root(); }  // for messages

    [[nodiscard]] SampleStore samples() const;
    [[nodiscard]] SampleStore samples_for_dry_run() const;
    [[nodiscard]] ModelStore models() const;
    [[nodiscard]] VectorStore vectors() const;

    // A lock on the log is waited for as long as `patience`.
    [[nodiscard]] DecisionLog decisions(
        std::chrono::milliseconds patience = std::chrono::seconds(10)) const;
    [[nodiscard]] std::uintmax_t decision_log_bytes() const;

    // Notes the present label of these samples on their decisions. Trouble is only a warning.
    void copy_labels_to_log(SampleStore& samples, const std::vector<std::int64_t>& ids) const;

    // Derived files, for the next Snapshot. Empty bytes remove one.
    void set_senders(SenderFile file, std::string_view bytes) const;
    void set_corrections(std::string_view file, std::string_view bytes) const;
    void keep_only_corrections(const std::set<std::string>& files) const;
    [[nodiscard]] bool has_corrections() const;  // or no samples to derive them from

    // Empty if it is not set; setting it so removes it.
    [[nodiscard]] std::string secret(std::string_view name) const;
    void set_secret(std::string_view name, std::string_view value) const;

    [[nodiscard]] TrainingLock lock_training() const;  // waits for another trainer
    [[nodiscard]] std::optional<TrainingLock> try_lock_training() const;

    // Rebuilds what is derived from the labels and the live model, as the last step of a change.
    using Publish = std::function<void()>;

    // Each of these two happens wholly or not at all: see change.hpp.
    void commit(const TrainingLock& lock, const Change& change, const Publish& publish) const;
    void restore(const TrainingLock& lock, const Bundle& backup, const Publish& publish) const;

    // Completes a change that was committed and then cut short, and discards one that was not.
    [[nodiscard]] bool has_unfinished_change() const;
    void finish_change(const TrainingLock& lock, const Publish& publish) const;

    // True while a reader keeps erased rows alive in a journal. Each change tries again.
    [[nodiscard]] bool holds_erased_pages() const;

    // Samples, decisions, models and vectors. It needs room in the state for a copy of one
    // database. A damaged log is only a warning, and an empty one takes its place.
    void back_up(const TrainingLock& lock, BundleWriter& backup) const;

private:
    friend class DecisionWriter;
    friend class SenderSnapshot;
    friend class Snapshot;

    void stage(const std::function<void()>& prepare, const std::function<void()>& commit) const;
    void scrub() const;

    StateDirectory state_;
};

}  // namespace nearword
