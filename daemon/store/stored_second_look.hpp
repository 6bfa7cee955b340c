// A model's second look as judging holds it.
#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <string>

#include "classifier/model/second_look.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {

// With its encoder, which is large, and so is loaded for the first unsure message.
class StoredSecondLook {
public:
    StoredSecondLook(VectorStore vectors, const Path& path)
        : look(path), vectors_(std::move(vectors)) {}

    // For any thread. Throws Failure, each time, if the encoder could not be loaded.
    [[nodiscard]] std::vector<float> encode(std::string_view opening) const;

    const SecondLook look;

private:
    VectorStore vectors_;
    mutable std::once_flag loading_;
    mutable std::shared_ptr<const Encoder> encoder_;
    mutable std::exception_ptr failure_;
};

}  // namespace nearword
