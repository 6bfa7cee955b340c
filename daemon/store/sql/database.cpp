#include "daemon/store/sql/database.hpp"

namespace nearword {

std::int64_t Database::integer(std::string_view sql) {
    Statement query = prepare(sql);
    return query.next_row() ? query.integer(0) : 0;
}

Statement& Database::prepared(const char* text) {
    auto found = statements_.find(text);
    if (found == statements_.end()) {
        found = statements_.emplace(text, engine_->prepare(text, Use::often)).first;
    }
    return found->second;
}

Transaction::Transaction(Database& database, bool writing) : database_(&database) {
    database.engine_->begin(writing);
}

Transaction::~Transaction() {
    if (database_ != nullptr) database_->engine_->roll_back();
}

void Transaction::commit() {
    database_->execute("COMMIT");
    database_ = nullptr;
}

}  // namespace nearword
