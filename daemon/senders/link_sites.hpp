// Where a message's links lead.
#pragma once

#include <map>
#include <string>

#include "classifier/mail/address.hpp"
#include "classifier/mail/message.hpp"
#include "classifier/mail/site.hpp"

namespace nearword {

struct LinkCount {
    int all = 0;
    int worded = 0;  // the others are images and bare addresses
};

inline std::map<std::string, LinkCount> link_sites_of(const Message& message) {
    std::map<std::string, LinkCount> sites;
    for (const Link& link : message.links) {
        const std::string host = host_of(link.target);
        if (host.empty()) continue;
        LinkCount& count = sites[std::string(site_of(host))];
        ++count.all;
        if (!link.text.empty()) ++count.worded;
    }
    return sites;
}

}  // namespace nearword
