// A model's second look lies beside it and goes when it does. Only a state that has an encoder
// has any.
#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <string>

#include "classifier/model/second_look.hpp"
#include "daemon/store/state_directory.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {

Path second_look_path(const StateDirectory& state, const std::string& model_id);

// Of every kept model, the last written first.
std::vector<Path> second_look_paths(const StateDirectory& state);

// With its encoder, which is large, and so is loaded for the first unsure message.
class StoredSecondLook {
public:
    StoredSecondLook(const StateDirectory& state, const Path& path)
        : look(path), vectors_(state.root()) {}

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
