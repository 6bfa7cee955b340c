// The one directory that holds all that nearword has learned and decided. Only its owner may enter.
#pragma once

#include "classifier/support/files.hpp"

namespace nearword {

class StateDirectory {
public:
    // Creates it if need be, and closes it to other users. Throws Failure.
    explicit StateDirectory(const Path& root);

    [[nodiscard]] const Path& root() const { return root_; }
    [[nodiscard]] Path samples() const { return root_ / "samples.db"; }
    [[nodiscard]] Path decisions() const { return root_ / "decisions.db"; }
    [[nodiscard]] Path corrections() const { return root_ / "corrections"; }
    [[nodiscard]] Path live_model() const { return root_ / "model"; }  // a link into models()
    [[nodiscard]] Path training_lock() const { return root_ / "training.lock"; }

    // Whoever first writes to one of these folders creates it.
    [[nodiscard]] Path models() const { return root_ / "models"; }
    [[nodiscard]] Path vectors() const { return root_ / "vectors"; }

private:
    Path root_;
};

}  // namespace nearword
