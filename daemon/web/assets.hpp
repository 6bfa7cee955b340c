// The files of daemon/web/assets, which assets.cmake compiles into the program.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "daemon/web/http.hpp"

namespace nearword {

struct Asset {
    std::string_view path;  // "/style.css"
    std::string_view content;
};

std::span<const Asset> embedded_assets();

std::optional<Response> asset_at(std::string_view path);

}  // namespace nearword
