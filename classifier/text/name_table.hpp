// Finds a value by its name in any letter case, in a hash table that is built at compile time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "classifier/text/ascii.hpp"

namespace nearword {

template <class Value, std::size_t Count>
class NameTable {
public:
    using Entry = std::pair<std::string_view, Value>;  // the name in lower case

    explicit consteval NameTable(const std::array<Entry, Count>& entries) : entries_(entries) {
        for (std::size_t index = 0; index < Count; ++index) {
            std::size_t slot = slot_of(entries[index].first);
            while (slots_[slot] != 0) slot = (slot + 1) % slot_count;
            slots_[slot] = static_cast<std::uint8_t>(index + 1);
        }
    }

    [[nodiscard]] const Value* find(std::string_view name) const {
        if (name.empty()) return nullptr;
        for (std::size_t slot = slot_of(name); slots_[slot] != 0; slot = (slot + 1) % slot_count) {
            const auto& [known, value] = entries_[slots_[slot] - 1];
            if (known == name || equal_ignoring_case(known, name)) return &value;
        }
        return nullptr;
    }

    [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
    [[nodiscard]] constexpr std::size_t size() const { return Count; }

private:
    static_assert(Count < UINT8_MAX);
    static constexpr std::size_t slot_count = std::bit_ceil(8 * Count);

    static constexpr std::size_t slot_of(std::string_view name) {
        const auto letter = [&](std::size_t at) -> std::size_t { return name[at] & 0x1F; };
        return (name.size() * 131 + letter(0) * 41 + letter(name.size() / 2) * 7 +
                letter(name.size() - 1) * 211) %
               slot_count;
    }

    std::array<Entry, Count> entries_;
    std::array<std::uint8_t, slot_count> slots_{};
};

template <class Value, std::size_t Count>
consteval auto name_table(const std::pair<std::string_view, Value> (&entries)[Count]) {
    return NameTable<Value, Count>(std::to_array(entries));
}

// The table of a list of names, in which each stands for its place.
template <std::size_t Count>
consteval auto name_list(const std::string_view (&names)[Count]) {
    std::array<std::pair<std::string_view, std::size_t>, Count> entries;
    for (std::size_t index = 0; index < Count; ++index) entries[index] = {names[index], index};
    return NameTable<std::size_t, Count>(entries);
}

}  // namespace nearword
