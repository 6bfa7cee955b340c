// One setting's value, from TOML and back to it.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/settings.hpp"

namespace nearword {

// std::monostate stands for any TOML type that no setting takes.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, Strings>;

// Stores `value` in the setting's field. Returns what is wrong with it, if anything.
std::vector<std::string> assign(const Setting& setting, const Value& value);

// The setting's present value, as TOML.
std::string toml_of(const Setting& setting);

// Whether `text` begins like "0,9".
bool has_decimal_comma(std::string_view text);
inline constexpr std::string_view decimal_comma_advice =
    "write a number with a decimal point and no comma, as in 0.9 or 10000";

}  // namespace nearword
