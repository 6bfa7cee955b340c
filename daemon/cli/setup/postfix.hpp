// One Postfix instance, read and changed through its own tools. Errors throw Failure.
#pragma once

#include <string>
#include <vector>

namespace nearword {

class Postfix {
public:
    // `config_directory` is empty for the default instance.
    explicit Postfix(const std::string& config_directory);

    static bool is_installed();

    [[nodiscard]] std::string written(const std::string& name) const;  // with its $variables
    [[nodiscard]] std::string value(const std::string& name) const;
    // An empty value removes the line.
    void set(const std::string& name, const std::string& value) const;

    // The services in master.cf that have a value of their own for this setting.
    [[nodiscard]] std::vector<std::string> services_overriding(const std::string& name) const;
    [[nodiscard]] bool is_chrooted() const;  // whether any smtpd is

    // Returns false if it is not running.
    [[nodiscard]] bool reload() const;

    // `nearword setup postfix`, with the option that names this instance.
    [[nodiscard]] std::string setup_command() const;

private:
    struct Outcome {
        bool succeeded;
        std::string output;
    };
    [[nodiscard]] Outcome run(const std::string& tool, std::vector<std::string> arguments) const;
    [[nodiscard]] std::string postconf(std::vector<std::string> arguments) const;

    std::string directory_;
};

}  // namespace nearword
