// The secrets that open the web listener. Each is kept in the store, made when first asked for.
#pragma once

#include <string>
#include <string_view>

#include "daemon/store/store.hpp"

namespace nearword {

// A monitoring system gets a token of its own, so that it cannot read mail.
enum class Access { none, monitoring, review };

std::string token_for(const Store& store, Access access);
void revoke_token(const Store& store, Access access);

// It reads the files each time, so a revoked token stops working at once.
Access access_of(const Store& store, std::string_view token);

}  // namespace nearword
