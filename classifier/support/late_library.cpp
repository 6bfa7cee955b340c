#include "classifier/support/late_library.hpp"

#include <string>

#include <dlfcn.h>

#include "classifier/support/failure.hpp"

namespace nearword {

void* LateLibrary::symbol(const char* name) const {
    void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    void* const found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) throw Failure(Exit::unavailable, std::string(dlerror()) + "; " + remedy);
    return found;
}

}  // namespace nearword
