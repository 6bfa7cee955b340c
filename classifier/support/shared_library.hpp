// A library that few commands need. Linking it would slow the start of all the others.
#pragma once

#include <string>

#include <dlfcn.h>

#include "classifier/support/failure.hpp"

namespace nearword {

// It stays loaded. Errors throw Failure, with `advice` on what to install.
class SharedLibrary {
public:
    SharedLibrary(const char* file, const std::string& advice)
        : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
        if (handle_ == nullptr) throw Failure(Exit::unavailable, dlerror() + ("; " + advice));
    }

    template <class Function>
    [[nodiscard]] Function* function(const char* name) const {
        void* address = dlsym(handle_, name);
        if (address == nullptr) throw Failure(Exit::unavailable, dlerror());
        return reinterpret_cast<Function*>(address);
    }

private:
    void* handle_;
};

// The function that the library's header declares under this name.
#define NEARWORD_FUNCTION(library, name) (library).function<decltype(name)>(#name)

}  // namespace nearword
