// Open-addressing tables whose keys are already well-mixed 64-bit hashes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "classifier/text/scan.hpp"

namespace nearword {

// A read-only map from key to 32 bits, fit for a mapped file. A slot keeps the upper half of its
// key and the lower half chooses the slot, so about one look-up in 10^9 finds a stranger's value.
class HashIndex {
public:
    static constexpr std::uint32_t absent = UINT32_MAX;

    struct Entry {
        std::uint64_t key;
        std::uint32_t value;
    };

    // Earlier entries are found sooner.
    static std::vector<std::uint64_t> pack(std::span<const Entry> entries) {
        std::vector<std::uint64_t> slots(2 * entries.size() + max_probes + 1);
        const HashIndex index(slots);
        for (const auto& [key, value] : entries) {
            const auto run = std::span(slots).subspan(index.home_of(key), max_probes);
            const auto vacant = std::ranges::find(run, 0);
            if (vacant != run.end()) *vacant = std::uint64_t{tag_of(key)} << 32U | value;
        }
        return slots;
    }

    static bool can_read(std::span<const std::uint64_t> slots) { return slots.size() > max_probes; }

    HashIndex() = default;
    explicit HashIndex(std::span<const std::uint64_t> slots)
        : slots_(slots.data()), homes_(slots.size() - max_probes) {}

    // Calls `take(item, value)` for the key of each item, in order. The slots of later keys are
    // fetched meanwhile, as waiting for memory is most of a look-up.
    template <class Item, class Take>
    void find_each(std::span<Item> items, std::uint32_t otherwise, Take take) const {
        constexpr std::size_t lead = 48;
        const HashIndex table = *this;  // which `take` cannot change, so it stays in registers
        for (const Item& item : items.first(std::min(lead, items.size()))) table.fetch(item.key);
        for (std::size_t at = 0; at < items.size(); ++at) {
            if (at + lead < items.size()) table.fetch(items[at + lead].key);
            take(items[at], table.find(items[at].key, otherwise));
        }
    }

    // Eight slots at a time and without branches: how long a search takes cannot be predicted.
    [[nodiscard, gnu::always_inline]] std::uint32_t find(std::uint64_t key,
                                                         std::uint32_t otherwise = absent) const {
        const std::uint64_t* slot = slots_ + home_of(key);
        for (const std::uint64_t* const end = slot + max_probes; slot != end; slot += 8) {
            const unsigned ends =
                ends_among_four(slot, tag_of(key)) | ends_among_four(slot + 4, tag_of(key)) << 16U;
            if (ends == 0) [[unlikely]]
                continue;
            const std::uint64_t found = slot[std::countr_zero(ends) / 4];
            return static_cast<std::uint32_t>(found) |
                   (otherwise & -static_cast<std::uint32_t>(found == 0));
        }
        return otherwise;
    }

private:
    // Half-full tables never come near this, unless the keys were chosen to collide.
    static constexpr std::size_t max_probes = 128;

    static std::uint32_t tag_of(std::uint64_t key) { return (key >> 32U) | 1U; }
    // Four bits for each slot that has the tag or is vacant.
    static unsigned ends_among_four(const std::uint64_t* slots, std::uint32_t tag) {
        using Halves = std::uint32_t __attribute__((vector_size(16)));
        const auto pair = [&](std::size_t at) {
            return std::bit_cast<Halves>(load_bytes(reinterpret_cast<const char*>(slots + at)));
        };
        const Halves tags = __builtin_shufflevector(pair(0), pair(2), 1, 3, 5, 7);
        return bits_of((tags == tag) | (tags == 0));
    }
    [[nodiscard]] std::size_t home_of(std::uint64_t key) const {
        return (key & UINT32_MAX) * homes_ >> 32U;
    }

    [[gnu::always_inline]] void fetch(std::uint64_t key) const {
        __builtin_prefetch(slots_ + home_of(key));
        __builtin_prefetch(slots_ + home_of(key) + 7);
    }

    static constexpr std::array<std::uint64_t, max_probes> vacant_slots{};

    const std::uint64_t* slots_ = vacant_slots.data();
    std::size_t homes_ = 0;
};

// Numbers keys 0, 1, 2... in the order that they first appear.
class Numbering {
public:
    static constexpr std::uint32_t absent = UINT32_MAX;

    [[nodiscard]] std::size_t size() const { return keys_.size(); }
    [[nodiscard]] std::uint64_t key(std::size_t number) const { return keys_[number]; }
    [[nodiscard]] std::uint32_t find(std::uint64_t key) const { return slots_[place_of(key)]; }

    std::uint32_t add(std::uint64_t key) {
        if (2 * keys_.size() >= slots_.size()) grow();
        std::uint32_t& slot = slots_[place_of(key)];
        if (slot == absent) {
            slot = keys_.size();
            keys_.push_back(key);
        }
        return slot;
    }

private:
    [[nodiscard]] std::size_t place_of(std::uint64_t key) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t place = key & mask;
        while (slots_[place] != absent && keys_[slots_[place]] != key) place = (place + 1) & mask;
        return place;
    }

    void grow() {
        slots_.assign(2 * slots_.size(), absent);
        for (std::size_t number = 0; number < keys_.size(); ++number) {
            slots_[place_of(keys_[number])] = number;
        }
    }

    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, absent);
    std::vector<std::uint64_t> keys_;
};

}  // namespace nearword
