#include "daemon/store/log_connection.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "classifier/files/file_stamp.hpp"
#include "daemon/log.hpp"
#include "daemon/store/decision_meaning.hpp"

namespace nearword {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr auto lock_patience = 200ms;
constexpr auto tidying_interval = 1min;
constexpr int last_attempts = 10;
constexpr std::int64_t max_spool_bytes = std::int64_t{1} << 30;
constexpr std::uintmax_t max_checked_bytes = 64 << 20;  // about 0.1 s

// Adding rows touches few pages, so it may never meet damage that stops every search.
void check_if_small(DecisionLog& log) {
    if (fs::file_size(log.file()) <= max_checked_bytes) log.database().check();
}

// A damaged copy holds mail too, so it is kept no longer than content is.
void expire_damaged_copy(const Path& file, const Retention& retention) {
    std::error_code absent;
    const auto written = fs::last_write_time(damaged_copy_of(file), absent);
    if (!absent && written < fs::file_time_type::clock::now() - retention.content) {
        fs::remove(damaged_copy_of(file), absent);
    }
}

}  // namespace

std::optional<std::size_t> LogConnection::add(std::span<const LogEntry> entries) {
    std::size_t added = 0;
    if (!attempt([&](DecisionLog& log) { added = log.add(entries); })) return std::nullopt;
    if (!std::exchange(trouble_, {}).empty()) log_info("the decision log is being written again");
    return added;
}

std::optional<std::size_t> LogConnection::add_last(std::span<const LogEntry> entries) {
    for (int attempts = 0; attempts < last_attempts; ++attempts) {
        if (const auto added = add(entries)) return added;
        std::this_thread::sleep_for(50ms);
    }
    log_error(fmt::format("stopping with {} decisions that could not be logged", entries.size()));
    return std::nullopt;
}

bool LogConnection::add_losses(std::int64_t decisions) {
    return attempt([&](DecisionLog& log) { log.add_losses(decisions); });
}

bool LogConnection::tidy(Retention retention) {
    if (std::chrono::steady_clock::now() < next_tidying_) return false;
    retention.is_spool = !vectors_;
    if (retention.is_spool) retention.max_bytes = std::min(retention.max_bytes, max_spool_bytes);
    bool more = false;
    const auto running =
        std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - clock_checked_);
    clock_checked_ += running;
    attempt([&](DecisionLog& log) {
        more = log.expire_some(retention, log.trusted_time(present_moment(), running));
    });
    if (index_some() || more) return true;
    table_.reset();
    expire_damaged_copy(file_, retention);
    next_tidying_ = std::chrono::steady_clock::now() + tidying_interval;
    return false;
}

bool LogConnection::index_some() {
    try {
        if (!table_ && log_ && vectors_) table_ = vectors_->current();
    } catch (const std::exception&) {
        return false;  // training and `status` report a damaged table
    }
    bool more = false;
    if (table_) attempt([&](DecisionLog& log) { more = index_some_meanings(log, *table_); });
    return more;
}

bool LogConnection::attempt(const std::function<void(DecisionLog&)>& work) {
    try {
        work(open_log());
        stamp_ = stamp_at(file_);
        return true;
    } catch (const DatabaseFailure& failure) {
        report(failure.what());
        if (failure.exit() != Exit::try_later) log_.reset();
        if (failure.damaged()) set_aside();
    } catch (const std::exception& error) {
        report(error.what());
        log_.reset();
    }
    return false;
}

DecisionLog& LogConnection::open_log() {
    // Rows written to a file that was deleted, replaced or overwritten would never be seen.
    if (stamp_at(file_) != stamp_) log_.reset();
    if (log_) return *log_;
    DecisionLog& log = log_.emplace(file_, lock_patience);
    const std::uint64_t stamp = stamp_at(file_);
    if (std::exchange(stamp_, stamp) != stamp) check_if_small(log);
    return log;
}

void LogConnection::set_aside() {
    std::error_code error;
    fs::rename(file_, damaged_copy_of(file_), error);
    if (error) return report(fmt::format("{}: {}", file_.string(), error.message()));
    for (const char* suffix : {"-wal", "-shm"}) fs::remove(file_.string() + suffix, error);
    log_warning(fmt::format("the damaged decision log is now {}; a new one begins",
                            damaged_copy_of(file_).string()));
}

void LogConnection::report(const std::string& trouble) {
    if (trouble == trouble_) return;
    trouble_ = trouble;
    log_error("cannot write the decision log: " + trouble);
}

}  // namespace nearword
