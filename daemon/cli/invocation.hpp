// What --config and --state mean. Nothing is read or created until a command asks for it.
#pragma once

#include <memory>
#include <string>

#include "classifier/support/files.hpp"

namespace nearword {

struct Config;
class StateDirectory;

class Invocation {
public:
    std::string config_argument;
    std::string state_argument;

    // Reads the config afresh. With --state alone, no file is read and the defaults apply.
    [[nodiscard]] Config read_config() const;
    const Config& config();

    // Creates the directory if need be. Root becomes the directory's owner here.
    const StateDirectory& state();

private:
    std::shared_ptr<const Config> config_;
    std::shared_ptr<const StateDirectory> state_;
};

}  // namespace nearword
