// The files of daemon/web/assets, which are compiled into the program.
#pragma once

#include <optional>
#include <string_view>

#include "daemon/web/http.hpp"

namespace nearword {

std::optional<Response> asset_at(std::string_view path);

}  // namespace nearword
