#include "classifier/vectors/sources/safetensors.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include <Eigen/Core>
#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

struct NumberType {
    std::string_view name;
    std::size_t size;
    void (*convert)(const char* bytes, std::span<float> values);
};

template <class Number>
constexpr NumberType number_type(std::string_view name) {
    return {name, sizeof(Number), [](const char* bytes, std::span<float> values) {
                for (float& value : values) {
                    Number number{};
                    std::memcpy(static_cast<void*>(&number), bytes, sizeof number);
                    value = static_cast<float>(number);
                    bytes += sizeof number;
                }
            }};
}

const NumberType* find_type(std::string_view name) {
    static constexpr std::array types{
        number_type<float>("F32"),        number_type<double>("F64"),
        number_type<Eigen::half>("F16"),  number_type<Eigen::bfloat16>("BF16"),
        number_type<std::int8_t>("I8"),   number_type<std::int32_t>("I32"),
        number_type<std::int64_t>("I64"),
    };
    const auto* type = std::ranges::find(types, name, &NumberType::name);
    return type == types.end() ? nullptr : type;
}

Tensor tensor_of(const boost::json::value& entry, std::string_view data) {
    Tensor tensor{.type = std::string(entry.at("dtype").as_string())};
    const auto begin = entry.at("data_offsets").at(0).to_number<std::size_t>();
    const auto end = entry.at("data_offsets").at(1).to_number<std::size_t>();
    if (begin > end || end > data.size()) throw Failure(Exit::bad_data, "truncated");
    tensor.bytes = data.substr(begin, end - begin);
    double count = 1;  // cannot wrap around
    for (const auto& extent : entry.at("shape").as_array())
        count *= static_cast<double>(tensor.shape.emplace_back(extent.to_number<std::size_t>()));
    const NumberType* type = find_type(tensor.type);
    if (type != nullptr &&
        count * static_cast<double>(type->size) != static_cast<double>(end - begin))
        throw Failure(Exit::bad_data, "a tensor's shape does not fit its size");
    return tensor;
}

}  // namespace

bool Tensor::read(std::size_t first, std::span<float> values) const {
    const NumberType* number = find_type(type);
    if (number != nullptr) number->convert(bytes.data() + first * number->size, values);
    return number != nullptr;
}

std::map<std::string, Tensor> tensors_in(std::string_view file, const std::string& name) {
    std::uint64_t header_size = 0;
    if (file.size() <= sizeof header_size || file[sizeof header_size] != '{')
        throw Failure(Exit::bad_data, name + ": not a safetensors file");
    std::memcpy(&header_size, file.data(), sizeof header_size);
    file.remove_prefix(sizeof header_size);
    try {
        if (header_size > file.size()) throw Failure(Exit::bad_data, "truncated");
        const boost::json::value header = boost::json::parse(file.substr(0, header_size));
        std::map<std::string, Tensor> tensors;
        for (const auto& [key, entry] : header.as_object()) {
            if (key != "__metadata__") tensors[key] = tensor_of(entry, file.substr(header_size));
        }
        return tensors;
    } catch (const Failure& failure) {
        throw Failure(Exit::bad_data, fmt::format("{}: {}", name, failure.what()));
    } catch (const std::exception&) {
        throw Failure(Exit::bad_data, name + ": the safetensors header is damaged");
    }
}

}  // namespace nearword
