// The files of a published model, wherever they are: in a folder or on a hub.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

struct ModelFiles {
    std::string name;
    // Takes a path inside the model, such as "tokenizer.json". Nothing if there is no such file.
    std::function<std::optional<MappedFile>(const std::string&)> find;

    // Throws Failure if there is none.
    [[nodiscard]] MappedFile open(const std::string& file) const;
};

// A model's folder, or its .safetensors file.
ModelFiles model_files_at(const Path& path);

}  // namespace nearword
