// A transformer on ONNX Runtime: token ids in, a vector for each token out.
// Errors throw Failure; in a build without ONNX Runtime, it says what to install.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

// Takes `texts` series of ids of equal length, end to end. Any thread may call it, and the work
// is done on that thread alone.
using Transformer =
    std::function<std::vector<float>(std::span<const std::int64_t> ids, std::size_t texts)>;

void require_onnx_runtime();
Transformer load_transformer(std::string_view onnx, const std::string& name);

}  // namespace nearword
