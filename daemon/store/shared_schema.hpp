// The tables of a site on PostgreSQL: those of the sample store and of the decision log under the
// same names, the files that every host keeps a copy of, and the hosts.
//
// A host does not touch a later version. So a new format of a shared file needs a new version too,
// or a host that is not upgraded yet would fetch a file that it cannot read.
#pragma once

#include "daemon/store/sql/database.hpp"

namespace nearword {

const DatabaseFormat& shared_store_format();

}  // namespace nearword
