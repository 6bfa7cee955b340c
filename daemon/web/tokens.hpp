// The secrets that open the web listener. Each is a file in the state, made when first asked for.
#pragma once

#include <string>
#include <string_view>

#include "daemon/store/state_directory.hpp"

namespace nearword {

// A monitoring system gets a token of its own, so that it cannot read mail.
enum class Access { none, monitoring, review };

std::string token_for(const StateDirectory& state, Access access);
void revoke_token(const StateDirectory& state, Access access);

// It reads the files each time, so a revoked token stops working at once.
Access access_of(const StateDirectory& state, std::string_view token);

}  // namespace nearword
