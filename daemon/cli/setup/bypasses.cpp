#include "daemon/cli/setup/bypasses.hpp"

#include <array>

#include <fmt/core.h>

#include "daemon/cli/setup/milter_list.hpp"
#include "daemon/cli/setup/postfix.hpp"

namespace nearword {
namespace {

// Reserved for documentation, so only a rule for everybody matches them.
constexpr std::array<const char*, 2> strangers{"203.0.113.77", "2001:db8::77"};

// "smtp/inet", "192.0.2.1:25/inet", or the smtpd behind postscreen.
bool receives_from_strangers(std::string_view service) {
    const std::string_view port = service.substr(service.rfind(':') + 1);
    return port == "smtp/inet" || port == "25/inet" || service == "smtpd/pass";
}

std::optional<Bypass> bypass_by_maps(const Postfix& postfix, std::string_view maps,
                                     std::string_view address) {
    for (const char* client : strangers) {
        for (const std::string& table : split_postfix_list(maps)) {
            const std::optional<std::string> milters = postfix.look_up(table, client);
            if (!milters) continue;
            if (find_our_entry(*milters, address)) break;
            return Bypass{fmt::format("smtpd_milter_maps gives a stranger such as {} the milters "
                                      "\"{}\", without nearword",
                                      client, *milters),
                          fmt::format("exempt only your own clients in {}", table)};
        }
    }
    return std::nullopt;
}

std::optional<Bypass> bypass_by(const Postfix& postfix, std::string_view name,
                                std::string_view value, std::string_view address) {
    if (name == "smtpd_milter_maps") return bypass_by_maps(postfix, value, address);
    if (name == "smtpd_milters" && !find_our_entry(value, address)) {
        return Bypass{"its own smtpd_milters lacks nearword",
                      "remove that option, or list nearword in it too"};
    }
    if (name == "receive_override_options" && value.find("no_milters") != std::string::npos) {
        return Bypass{"receive_override_options turns milters off", "remove no_milters from it"};
    }
    if (name == "smtpd_proxy_filter" && !value.empty()) {
        return Bypass{"with smtpd_proxy_filter, milters are not shown the message",
                      "list nearword in the smtpd that receives mail from the proxy"};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Bypass> bypasses_in(const Postfix& postfix, std::string_view address) {
    std::vector<Bypass> found;
    for (const char* name :
         {"smtpd_milter_maps", "receive_override_options", "smtpd_proxy_filter"}) {
        if (auto bypass = bypass_by(postfix, name, postfix.value(name), address)) {
            found.push_back(std::move(*bypass));
        }
    }
    for (const auto& [service, name, value] : postfix.overrides()) {
        if (!receives_from_strangers(service)) continue;
        if (const auto bypass = bypass_by(postfix, name, value, address)) {
            found.push_back(
                {fmt::format("{} in master.cf: {}", service, bypass->cause), bypass->fix});
        }
    }
    return found;
}

}  // namespace nearword
