// What DNS block lists (RFC 5782) say of a message's client and of the sites that it links to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"
#include "daemon/config/sender_settings.hpp"
#include "daemon/senders/dns/answer.hpp"

namespace nearword {

class BlockListQuery {
public:
    static constexpr std::size_t max_sites = 8;  // the sender's, then those of the first links
    static constexpr double listing_weight = 4;  // for each kind of list, however many agree

    // A private address is not asked about: the lists cannot know it.
    BlockListQuery(const BlockListSettings& lists, std::string_view client, const Message& message);

    [[nodiscard]] std::vector<dns::Question> questions() const;
    [[nodiscard]] std::vector<Evidence> evidence(const dns::Answers& answers) const;

private:
    struct Entry {
        dns::Question question;
        std::string subject;  // an address or a site
        std::string zone;
    };

    std::vector<Entry> of_client_;
    std::vector<Entry> of_sites_;
};

}  // namespace nearword
