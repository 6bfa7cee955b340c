#include "daemon/account.hpp"

#include <array>

#include <pwd.h>

namespace nearword {

std::string account_of(unsigned uid) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> strings{};
    getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
    return found != nullptr ? found->pw_name : "uid-" + std::to_string(uid);
}

}  // namespace nearword
