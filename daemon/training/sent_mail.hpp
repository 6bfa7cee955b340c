// Gathers a training's Sent folders. What they teach is settled last, since the other folders
// tell which of their addressees are public lists.
#pragma once

#include <algorithm>
#include <ctime>
#include <set>
#include <string>
#include <vector>

#include "classifier/mailbox/reader.hpp"
#include "daemon/senders/correspondence.hpp"
#include "daemon/store/sample_store.hpp"
#include "daemon/store/sender_snapshot.hpp"

namespace nearword {

// It differs from the stamp of the same bytes in another folder.
inline std::uint64_t stamp_of_sent(const RawMessage& raw) { return ~raw.stamp; }

class SentFolders {
public:
    void add(const RawMessage& raw, SentMail mail) {
        const std::int64_t now = std::time(nullptr);
        found_.push_back({std::move(mail), stamp_of_sent(raw),
                          raw.arrived > 0 ? std::min(raw.arrived, now) : now});
    }

    void note_list(std::string address) { lists_.insert(std::move(address)); }

    // Also remembers the files, so that they are not read again.
    void save(const Store& store, SampleStore& samples) const;

private:
    struct Found {
        SentMail mail;
        std::uint64_t stamp = 0;
        std::int64_t time = 0;
    };

    std::vector<Found> found_;
    std::set<std::string> lists_;
};

}  // namespace nearword
