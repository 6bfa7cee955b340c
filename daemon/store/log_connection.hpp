// The decision log as the daemon holds it: reopened after any trouble, replaced when damaged, and
// tidied every minute. It never throws; each new trouble is reported once. For one thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "daemon/store/decision_log.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {

class LogConnection {
public:
    // Without vectors it is the spool of a shared log.
    LogConnection(Path file, std::optional<VectorStore> vectors)
        : file_(std::move(file)), vectors_(std::move(vectors)) {}

    // How many were added, or nothing if the log cannot be written now.
    std::optional<std::size_t> add(std::span<const LogEntry> entries);

    // The same when there will be no later chance: it tries for a few seconds.
    std::optional<std::size_t> add_last(std::span<const LogEntry> entries);

    bool add_losses(std::int64_t decisions);

    // If it is due, does one short step of expiry or of indexing. True if more steps wait.
    bool tidy(Retention retention);

private:
    bool index_some();
    bool attempt(const std::function<void(DecisionLog&)>& work);
    DecisionLog& open_log();
    void set_aside();
    void report(const std::string& trouble);

    Path file_;
    std::optional<VectorStore> vectors_;
    std::optional<DecisionLog> log_;
    std::uint64_t stamp_ = 0;  // of the file as we left it
    std::string trouble_;
    std::chrono::steady_clock::time_point next_tidying_;
    std::chrono::steady_clock::time_point clock_checked_ = std::chrono::steady_clock::now();
    std::shared_ptr<const VectorTable> table_;  // held while tidying lasts
};

}  // namespace nearword
