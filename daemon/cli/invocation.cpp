#include "daemon/cli/invocation.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/support/privilege.hpp"
#include "daemon/config/config.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {
namespace {

void become_owner_of(const Path& directory) {
    struct stat status {};
    if (geteuid() != 0 || stat(directory.c_str(), &status) != 0 || status.st_uid == 0) return;
    // After `chown USER DIR` the directory's group is still root's.
    const passwd* account = getpwuid(status.st_uid);
    become_user(status.st_uid, account != nullptr ? account->pw_gid : status.st_gid);
}

}  // namespace

Config Invocation::read_config() const {
    const InputAccess access;
    Config config;
    if (!config_argument.empty()) {
        config = load_config(config_argument);
    } else if (state_argument.empty() && std::filesystem::exists(default_config_file)) {
        config = load_config(default_config_file);
    }
    if (!state_argument.empty()) config.state = state_argument;
    return config;
}

const Config& Invocation::config() {
    if (!config_) config_ = std::make_shared<const Config>(read_config());
    return *config_;
}

const StateDirectory& Invocation::state() {
    if (!state_) {
        become_owner_of(config().state);
        state_ = std::make_shared<const StateDirectory>(config().state);
    }
    return *state_;
}

}  // namespace nearword
