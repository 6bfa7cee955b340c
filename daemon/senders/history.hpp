// The senders' records as they stand: those of the last training, and what labels have changed
// since. Threads may share it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "classifier/mail/shared_domains.hpp"
#include "daemon/senders/author.hpp"
#include "daemon/senders/known_senders.hpp"

namespace nearword {

struct History {
    // Neither is ever null.
    std::shared_ptr<const KnownSenders> trained = std::make_shared<KnownSenders>();
    std::shared_ptr<const KnownSenders> recent = trained;

    // An empty record if nothing is known of this address or site.
    [[nodiscard]] Record record_of(std::string_view name) const {
        const Record* record = recent->find(name);
        if (record == nullptr) record = trained->find(name);
        return record == nullptr ? Record() : *record;
    }

    [[nodiscard]] bool is_shared(std::string_view site) const {
        return is_shared_domain(site) || record_of(site).is_crowd();
    }

    // What a signature of the author's site proves: the site, or only the address where the site
    // is shared by strangers.
    [[nodiscard]] const std::string& identity_of(const Author& author) const {
        return is_shared(author.site) ? author.address : author.site;
    }
};

}  // namespace nearword
