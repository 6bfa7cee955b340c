// What a person says a message is.
#pragma once

#include <optional>
#include <string_view>

namespace nearword {

enum class Label { ham, spam };

constexpr std::string_view name_of(Label label) { return label == Label::spam ? "spam" : "ham"; }

// Reads what name_of() writes.
constexpr std::optional<Label> parse_label(std::string_view name) {
    if (name == "spam") return Label::spam;
    if (name == "ham") return Label::ham;
    return std::nullopt;
}

constexpr float sign_of(Label label) { return label == Label::spam ? 1 : -1; }

}  // namespace nearword
