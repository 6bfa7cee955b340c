#include "daemon/web/assets.hpp"

#include <algorithm>

namespace nearword {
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
    const std::span<const Asset> assets = embedded_assets();
    const auto asset = std::ranges::find(assets, path, &Asset::path);
    if (asset == assets.end()) return std::nullopt;
    return Response{200, content_type_of(path), std::string(asset->content)};
}

}  // namespace nearword
