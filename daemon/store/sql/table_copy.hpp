// Copies tables between two databases, of which at least one is SQLite and tells their columns.
#pragma once

#include <string>
#include <vector>

#include "daemon/store/sql/database.hpp"

namespace nearword {

std::vector<std::string> tables_of(Database& sqlite);

// Adds all rows of these tables, within the caller's Transaction on `to`.
void copy_tables(Database& from, Database& to, const std::vector<std::string>& tables);

}  // namespace nearword
