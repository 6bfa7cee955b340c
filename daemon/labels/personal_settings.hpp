// Changes what a reader or a domain has set by command, with effect at once.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/personal/personal_setting.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

// Each of `added` replaces any setting of its sender or threshold, and each of `removed` names one
// of those. Throws Failure, having changed nothing, if any is malformed.
void change_personal_settings(const Store& store, const Config& config, const std::string& reader,
                              const std::vector<PersonalSetting>& added,
                              const Strings& removed = {});

}  // namespace nearword
