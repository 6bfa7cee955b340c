// Declares commands and their arguments. It keeps CLI11, which is slow to compile, to one file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace nearword {

class Invocation;

class Argument {
public:
    explicit Argument(CLI::Option* option) : option_(option) {}
    Argument& required();
    Argument& one_of(const std::vector<std::string>& choices);
    Argument& between(double lowest, double highest);
    Argument& shown_as(const std::string& placeholder);  // "PATH"

private:
    CLI::Option* option_;
};

class Command {
public:
    Command(CLI::App* app, Invocation* invocation) : app_(app), invocation_(invocation) {}

    Command subcommand(const std::string& name, const std::string& help);

    // `name` is "--limit" or, for a positional argument, "PATH". Value is std::string,
    // std::int64_t, double, std::optional of one of those, or std::vector<std::string>.
    template <class Value>
    Argument option(const std::string& name, Value& value, const std::string& help);
    Argument flag(const std::string& name, bool& value, const std::string& help);

    // Sets what the command does when none of its subcommands is given, and returns the
    // arguments that it will get, for option() and flag() to fill. Failure is by exception.
    template <class Arguments>
    Arguments& runs(void (*action)(Invocation&, const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        runs([=](Invocation& invocation) { action(invocation, *arguments); });
        return *arguments;
    }
    void runs(const std::function<void(Invocation&)>& action);

private:
    CLI::App* app_;
    Invocation* invocation_;
};

// Parses the command line, runs the command and returns the exit code.
int run_command_line(int argc, const char* const* argv);

}  // namespace nearword
