// Opening the store makes root give up its rights for good. A command that needs them afterwards
// opens it in a child process.
#pragma once

#include <functional>
#include <string>

namespace nearword {

// An exception in the child is reported there in the usual way, and its exit code becomes ours.
std::string computed_by_child(const std::function<std::string()>& compute);

}  // namespace nearword
