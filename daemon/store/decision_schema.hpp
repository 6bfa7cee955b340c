// The tables of the decision log. Only the views are promised to stay: see docs/reviewing.md.
#pragma once

#include "daemon/store/sql/database.hpp"

namespace nearword {

const DatabaseFormat& decision_log_format();

// The bits of party.roles.
inline constexpr int sender_role = 1;
inline constexpr int recipient_role = 2;

}  // namespace nearword
