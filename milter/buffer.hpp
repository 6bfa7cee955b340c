// Bytes that grow by realloc, which moves a large block by remapping it. A std::string would copy
// a 50 MB message several times over and hold two copies at its peak.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace nearword::milter {

class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { *this = std::move(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~Buffer() { std::free(data_); }

    // Returns false, and changes nothing, if memory has run out.
    [[nodiscard]] bool append(std::string_view bytes) {
        if (bytes.empty()) return true;
        const std::size_t needed = size_ + bytes.size();
        if (needed > capacity_) {
            const std::size_t capacity = std::max(needed + needed / 4, first_capacity);
            void* grown = std::realloc(data_, capacity);
            if (grown == nullptr) return false;
            data_ = static_cast<char*>(grown);
            capacity_ = capacity;
        }
        std::memcpy(data_ + size_, bytes.data(), bytes.size());
        size_ = needed;
        return true;
    }

    [[nodiscard]] std::string_view view() const { return {data_, size_}; }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    static constexpr std::size_t first_capacity = 8 << 10;

    char* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace nearword::milter
