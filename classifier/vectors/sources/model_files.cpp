#include "classifier/vectors/sources/model_files.hpp"

#include <fmt/core.h>

#include "classifier/support/failure.hpp"

namespace nearword {

MappedFile ModelFiles::open(const std::string& file) const {
    if (auto found = find(file)) return std::move(*found);
    throw Failure(Exit::no_input, fmt::format("{}: has no {}", name, file));
}

ModelFiles model_files_at(const Path& path) {
    const bool is_folder = std::filesystem::is_directory(path);
    return {path, [=](const std::string& file) -> std::optional<MappedFile> {
                if (!is_folder && file == "model.safetensors") return MappedFile(path);
                const Path wanted = (is_folder ? path : path.parent_path()) / file;
                if (!std::filesystem::exists(wanted)) return std::nullopt;
                return MappedFile(wanted);
            }};
}

}  // namespace nearword
