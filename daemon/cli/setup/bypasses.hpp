// The settings with which Postfix lists nearword and still lets mail from strangers pass it by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nearword {

class Postfix;

struct Bypass {
    std::string cause;
    std::string fix;
};

// `address` is ours, as smtpd_milters has it.
std::vector<Bypass> bypasses_in(const Postfix& postfix, std::string_view address);

}  // namespace nearword
