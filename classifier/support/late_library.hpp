// A shared library that is loaded when one of its functions is first called.
//
// It is for those that most commands never use, and that are optional or slow to load. Linked, they
// would double the cost of the `verdict` that Dovecot starts for each message.
#pragma once

#include <atomic>

namespace nearword {

struct LateLibrary {
    const char* file;
    const char* remedy;  // for when it is missing

    [[nodiscard]] void* symbol(const char* name) const;  // throws Failure
};

// Converts to a pointer to the function, so it can be called or passed as the function can.
template <class Function>
class LateFunction {
public:
    constexpr LateFunction(const LateLibrary& library, const char* name)
        : library_(library), name_(name) {}

    operator Function*() const {
        if (function_ == nullptr) function_ = reinterpret_cast<Function*>(library_.symbol(name_));
        return function_;
    }

private:
    const LateLibrary& library_;
    const char* name_;
    mutable std::atomic<Function*> function_ = nullptr;
};

}  // namespace nearword

// Within our namespace, `name` then hides the function that the library's header declares.
// NOLINTBEGIN(bugprone-macro-parentheses): it is declared there
#define NEARWORD_LATE_FUNCTION(library, name) \
    inline constinit const LateFunction<decltype(::name)> name { library, #name }
// NOLINTEND(bugprone-macro-parentheses)
