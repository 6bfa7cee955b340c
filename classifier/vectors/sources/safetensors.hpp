// Reads tensors from a safetensors file: a length, a JSON header, then the raw numbers.
// Whatever is wrong with it throws Failure.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nearword {

struct Tensor {
    std::string type;  // "F32"
    std::vector<std::size_t> shape;
    std::string_view bytes;

    // Converts the values from the `first`th on. False if they are of a type that we do not read.
    [[nodiscard]] bool read(std::size_t first, std::span<float> values) const;
};

// By name. They are views of `file`.
std::map<std::string, Tensor> tensors_in(std::string_view file, const std::string& name);

}  // namespace nearword
