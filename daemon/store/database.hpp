// What the store asks of an SQL database; sqlite.cpp provides it.
// Errors throw DatabaseFailure. One thread uses a Database at a time.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

struct sqlite3;
struct sqlite3_backup;
struct sqlite3_stmt;

namespace nearword {

class DatabaseFailure : public Failure {
public:
    DatabaseFailure(int code, const std::string& message);
    [[nodiscard]] bool damaged() const;  // trying again will not help

private:
    int code_;
};

struct Blob {
    std::string_view bytes;
};

class Statement {
public:
    explicit Statement(sqlite3_stmt* statement);

    // Starts afresh with a copy of these values as parameters 1, 2 and so on.
    template <class... Values>
    Statement& with(const Values&... values) {
        reset();
        [[maybe_unused]] int index = 0;
        (bind(++index, values), ...);
        return *this;
    }

    bool next_row();
    void run();
    void reset();

    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    [[nodiscard]] std::string_view bytes(int column) const;  // text or blob, until the next row

    void bind(int index, std::int64_t value);
    void bind(int index, std::integral auto value) {
        bind(index, static_cast<std::int64_t>(value));
    }
    void bind(int index, double value);
    void bind(int index, std::string_view value);
    void bind(int index, Blob value);
    void bind(int index, std::nullopt_t);
    template <class Value>
    void bind(int index, const std::optional<Value>& value) {
        value ? bind(index, *value) : bind(index, std::nullopt);
    }

private:
    void check(int code) const;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

struct DatabaseFormat {
    std::string_view name;  // for messages: "decision log"
    std::int32_t application_id;
    std::span<const char* const> migrations;  // the Nth script makes version N of version N-1
};

class Database {
public:
    // Creates or upgrades the file, in WAL mode with incremental vacuum. A file of another kind
    // or a newer version is refused untouched. A lock is waited for as long as `patience`.
    Database(const Path& path, const DatabaseFormat& format, std::chrono::milliseconds patience);

    void execute(const char* script);
    [[nodiscard]] Statement prepare(std::string_view sql);
    [[nodiscard]] std::int64_t integer(std::string_view sql);  // of a query with one value
    [[nodiscard]] std::int64_t changed_rows() const;
    [[nodiscard]] sqlite3* handle() const { return database_.get(); }

    // Prepared once. `text` is a literal, and its rows must be read to the end.
    template <class... Values>
    Statement& sql(const char* text, const Values&... values) {
        return prepared(text).with(values...);
    }
    template <class... Values>
    void run(const char* text, const Values&... values) {
        sql(text, values...).run();
    }

    void check();          // reads all of it, and throws if it is damaged
    void flush();          // finds the room that the open transaction needs
    void release_space();  // of deleted rows, to the file system

    // Leaves no trace of deleted rows in the journal. False if a reader prevents that.
    bool scrub();

    // A copy in a file without a name, which cannot outlive the process.
    [[nodiscard]] FileDescriptor nameless_copy(const Path& folder);

private:
    Statement& prepared(const char* text);
    std::size_t checked_version(const Path& path, const DatabaseFormat& format);
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
    std::unordered_map<const char*, Statement> statements_;
};

void remove_database(const Path& file);  // with its journal

// Replaces all of a database that others may have open. The constructor takes the lock and the
// room that this needs, and nothing has changed until commit().
class Replacement {
public:
    Replacement(Database& target, Database& source) : Replacement(target.handle(), source) {}
    Replacement(sqlite3* target, Database& source);
    void commit() { copy_pages(-1); }

private:
    void copy_pages(int count);
    sqlite3* target_;
    std::unique_ptr<sqlite3_backup, int (*)(sqlite3_backup*)> backup_;
};

// Takes the write lock at once, and rolls back unless committed.
class Transaction {
public:
    explicit Transaction(Database& database) : Transaction(database, "BEGIN IMMEDIATE") {}
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();
    void commit();

protected:
    Transaction(Database& database, const char* begin);

private:
    Database* database_;
};

// While it lives, every read sees the same data. Writers go on meanwhile.
class ReadTransaction : private Transaction {
public:
    explicit ReadTransaction(Database& database) : Transaction(database, "BEGIN") {}
};

}  // namespace nearword
