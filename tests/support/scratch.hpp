// Files for tests, which run from the root of the source tree.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "classifier/files/files.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {

// A temporary directory that is removed with everything in it.
class Scratch {
public:
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "nearword-test-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw system_failure(Exit::cannot_create, name);
        path_ = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const Path& path() const { return path_; }

    Path write(const Path& name, std::string_view content) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        replace_file(path_ / name, content);
        return path_ / name;
    }

private:
    Path path_;
};

}  // namespace nearword
