#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "daemon/store/database.hpp"

namespace nearword {
namespace {

Exit exit_for(int code) {
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED) return Exit::try_later;
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? Exit::bad_data : Exit::io;
}

void check_result(sqlite3* database, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
    throw DatabaseFailure(code, fmt::format("{}: {}", sqlite3_db_filename(database, "main"),
                                            sqlite3_errmsg(database)));
}

// For the calls that leave no message on the connection.
void check_code(sqlite3* database, int code) {
    if (code == SQLITE_OK || code == SQLITE_DONE) return;
    throw DatabaseFailure(
        code, fmt::format("{}: {}", sqlite3_db_filename(database, "main"), sqlite3_errstr(code)));
}

// SQLite takes a null pointer for NULL, whatever the length.
const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

DatabaseFailure::DatabaseFailure(int code, const std::string& message)
    : Failure(exit_for(code), message), code_(code) {}

bool DatabaseFailure::damaged() const { return exit_for(code_) == Exit::bad_data; }

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

void Statement::check(int code) const { check_result(sqlite3_db_handle(statement_.get()), code); }

bool Statement::next_row() {
    const int code = sqlite3_step(statement_.get());
    if (code == SQLITE_BUSY) reset();  // or it would stay in progress, and block every commit
    check(code);
    return code == SQLITE_ROW;
}

void Statement::run() {
    while (next_row()) continue;
}

void Statement::reset() { sqlite3_reset(statement_.get()); }

bool Statement::is_null(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Statement::bytes(int column) const {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::bind(int index, std::int64_t value) {
    check(sqlite3_bind_int64(statement_.get(), index, value));
}

void Statement::bind(int index, double value) {
    check(sqlite3_bind_double(statement_.get(), index, value));
}

void Statement::bind(int index, std::string_view value) {
    check(sqlite3_bind_text64(statement_.get(), index, start_of(value), value.size(),
                              SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int index, Blob value) {
    check(sqlite3_bind_blob64(statement_.get(), index, start_of(value.bytes), value.bytes.size(),
                              SQLITE_TRANSIENT));
}

void Statement::bind(int index, std::nullopt_t) {
    check(sqlite3_bind_null(statement_.get(), index));
}

Database::Database(const Path& path, const DatabaseFormat& format,
                   std::chrono::milliseconds patience)
    : database_(nullptr, sqlite3_close_v2) {
    sqlite3* opened = nullptr;
    const int code =
        sqlite3_open_v2(path.c_str(), &opened,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    if (code != SQLITE_OK) {
        throw DatabaseFailure(code, fmt::format("{}: {}", path.string(), sqlite3_errstr(code)));
    }
    sqlite3_busy_timeout(opened, static_cast<int>(patience.count()));
    if (checked_version(path, format) == format.migrations.size()) return;

    execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    Transaction upgrade(*this);
    // Another process may have upgraded it while we waited for the lock.
    for (const char* script : format.migrations.subspan(checked_version(path, format))) {
        execute(script);
    }
    execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                        format.application_id, format.migrations.size())
                .c_str());
    upgrade.commit();
}

std::size_t Database::checked_version(const Path& path, const DatabaseFormat& format) {
    Statement marks = prepare(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
        "FROM pragma_application_id, pragma_user_version");
    marks.next_row();
    if (marks.integer(2) == 0) return 0;
    if (marks.integer(0) != format.application_id) {
        throw Failure(Exit::bad_data,
                      fmt::format("{}: not a nearword {}", path.string(), format.name));
    }
    const auto version = static_cast<std::size_t>(marks.integer(1));
    if (version > format.migrations.size()) {
        throw Failure(Exit::bad_data,
                      fmt::format("{}: {} format {}, but this release reads up to format {}",
                                  path.string(), format.name, version, format.migrations.size()));
    }
    return version;
}

void Database::execute(const char* script) {
    check_result(handle(), sqlite3_exec(handle(), script, nullptr, nullptr, nullptr));
}

Statement Database::prepare(std::string_view sql) {
    sqlite3_stmt* statement = nullptr;
    check_result(handle(), sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()),
                                              &statement, nullptr));
    return Statement(statement);
}

std::int64_t Database::integer(std::string_view sql) {
    Statement query = prepare(sql);
    return query.next_row() ? query.integer(0) : 0;
}

std::int64_t Database::changed_rows() const { return sqlite3_changes64(handle()); }

Statement& Database::prepared(const char* text) {
    auto found = statements_.find(text);
    if (found == statements_.end()) found = statements_.emplace(text, prepare(text)).first;
    return found->second;
}

void Database::check() {
    Statement check = prepare("PRAGMA quick_check(1)");
    if (check.next_row() && check.bytes(0) == "ok") return;
    throw DatabaseFailure(SQLITE_CORRUPT,
                          fmt::format("{}: it is damaged", sqlite3_db_filename(handle(), "main")));
}

void Database::flush() { check_code(handle(), sqlite3_db_cacheflush(handle())); }

void Database::release_space() { execute("PRAGMA incremental_vacuum"); }

bool Database::scrub() { return integer("PRAGMA wal_checkpoint(TRUNCATE)") == 0; }

FileDescriptor Database::nameless_copy(const Path& folder) {
    check();
    std::string name = folder / ".draft-XXXXXX";
    FileDescriptor file(mkostemp(name.data(), O_CLOEXEC));
    if (!file) throw system_failure(Exit::cannot_create, folder);
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(name.c_str(), &opened);
    const decltype(database_) copy(opened, sqlite3_close_v2);
    unlink(name.c_str());
    check_result(opened, code);
    check_result(opened, sqlite3_exec(opened, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF",
                                      nullptr, nullptr, nullptr));
    const ReadTransaction consistent(*this);
    [[maybe_unused]] const std::int64_t begun = integer("PRAGMA schema_version");
    Replacement(opened, *this).commit();
    return file;
}

void remove_database(const Path& file) {
    for (const char* suffix : {"", "-wal", "-shm", "-journal"})
        std::filesystem::remove(file.string() + suffix);
}

Replacement::Replacement(sqlite3* target, Database& source)
    : target_(target),
      backup_(sqlite3_backup_init(target, "main", source.handle(), "main"), sqlite3_backup_finish) {
    if (!backup_) check_result(target, sqlite3_errcode(target));
    // SQLite commits with the last page.
    copy_pages(0);
    copy_pages(sqlite3_backup_remaining(backup_.get()) - 1);
    check_code(target, sqlite3_db_cacheflush(target));
}

void Replacement::copy_pages(int count) {
    check_code(target_, sqlite3_backup_step(backup_.get(), count));
}

Transaction::Transaction(Database& database, const char* begin) : database_(&database) {
    database.execute(begin);
}

Transaction::~Transaction() {
    if (database_ != nullptr)
        sqlite3_exec(database_->handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
    database_->execute("COMMIT");
    database_ = nullptr;
}

}  // namespace nearword
