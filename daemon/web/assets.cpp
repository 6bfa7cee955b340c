#include "daemon/web/assets.hpp"

#include <map>

namespace nearword {

std::map<std::string_view, std::string_view> embedded_assets();  // see cmake/embed.cmake

namespace {

std::string_view content_type_of(std::string_view path) {
    if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
    if (path.ends_with(".css")) return "text/css; charset=utf-8";
    if (path.ends_with(".svg")) return "image/svg+xml";
    return "text/html; charset=utf-8";
}

}  // namespace

std::optional<Response> asset_at(std::string_view path) {
    if (path == "/") path = "/index.html";
    if (!path.starts_with('/')) return std::nullopt;
    const auto assets = embedded_assets();
    const auto asset = assets.find(path.substr(1));
    if (asset == assets.end()) return std::nullopt;
    return Response{200, content_type_of(path), std::string(asset->second)};
}

}  // namespace nearword
