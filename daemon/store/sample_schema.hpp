#pragma once

#include "daemon/store/sql/database.hpp"

namespace nearword {

const DatabaseFormat& sample_store_format();

}  // namespace nearword
