#include "daemon/personal/readers.hpp"

#include <algorithm>
#include <set>

#include "classifier/mail/address.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_readers_of_an_alias = 1000;

std::string local_part_of(const std::string& name) { return name.substr(0, name.rfind('@')); }

// Empty if it has none.
std::string at_domain_of(const std::string& name) {
    return name.substr(local_part_of(name).size());
}

// As Postfix looks it up: the address, then a local name, then the domain's catch-all.
const Strings* alias_of(const Config& config, const std::string& name) {
    Strings keys = logins_of(config, name);
    keys.push_back(at_domain_of(name));
    for (const std::string& key : keys) {
        if (const auto found = config.aliases.find(key); found != config.aliases.end())
            return &found->second;
    }
    return nullptr;
}

}  // namespace

Strings readers_of(const Config& config, std::string_view recipient) {
    Strings readers;
    Strings waiting{plain_address(recipient)};
    if (config.aliases.empty()) return waiting;
    std::set<std::string> seen;
    while (!waiting.empty() && seen.size() < max_readers_of_an_alias) {
        const std::string name = std::move(waiting.back());
        waiting.pop_back();
        if (!seen.insert(name).second) continue;
        const Strings* targets = alias_of(config, name);
        if (targets == nullptr) readers.push_back(name);
        for (const std::string& target : targets == nullptr ? Strings() : *targets) {
            // An alias that names itself delivers to that mailbox too.
            (plain_address(target) == name ? readers : waiting).push_back(plain_address(target));
        }
    }
    // Whoever was not reached has said nothing, and so stands for the site's verdict.
    if (readers.empty() || !waiting.empty()) readers.push_back(plain_address(recipient));
    return readers;
}

Strings logins_of(const Config& config, const std::string& reader) {
    const std::string domain = at_domain_of(reader);
    const Strings& local = config.readers.local_domains;
    const auto is_ours = [&](const std::string& each) {
        return equal_ignoring_case(each, domain.substr(1));
    };
    if (domain.empty() || (!local.empty() && std::ranges::none_of(local, is_ours))) return {reader};
    return {reader, local_part_of(reader)};
}

std::string voter_of(const Config& config, std::string_view submitter) {
    return local_part_of(std::ranges::min(readers_of(config, submitter)));
}

}  // namespace nearword
