// Whom our users have written to, and in which messages, so that an answer is recognised.
//
// Only hashes are kept. A reply counts if it names a message that its recipient sent to its
// author's site, unless that message went to a public list, where anybody can read its Message-ID.
#pragma once

#include <cstdint>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifier/support/hash_index.hpp"
#include "daemon/senders/author.hpp"
#include "daemon/senders/known_senders.hpp"

namespace nearword {

// One fact about sent mail, with the hashes of the two addresses by which `forget` finds it.
struct Acquaintance {
    std::uint64_t key = 0;
    std::uint64_t user = 0;
    std::uint64_t other = 0;
    std::int64_t time = 0;
};

std::uint64_t hash_of_address(std::string_view address);

inline constexpr std::size_t max_addressees = 50;  // a message to more makes no acquaintances

// What a message that a user sent teaches. `sender` and `recipients` are the envelope's; without
// them, as in a Sent folder, the headers' serve. An automatic reply teaches nothing.
std::vector<Acquaintance> acquaintances_of(const Message& sent, std::string_view sender,
                                           std::vector<std::string> recipients,
                                           const KnownSenders& known, std::int64_t time);

// That a message's signature did not hold, so that its label will not count for or against the
// sender whom it names.
Acquaintance disproof_of(const Message& message, const Author& author, std::int64_t time);

// The keys of acquaintances. Any thread may call it.
class Correspondence {
public:
    static constexpr std::size_t max_references = 8;   // the latest of a thread that are looked at
    static constexpr std::size_t max_recipients = 10;  // a message to more is no personal answer

    void add(std::span<const std::uint64_t> keys);
    [[nodiscard]] bool has(std::uint64_t key) const;
    [[nodiscard]] std::size_t size() const;

    // Each is true if it holds for any of the recipients.
    [[nodiscard]] bool is_reply(const Message& message, const Author& author,
                                std::span<const std::string> recipients) const;
    [[nodiscard]] bool is_contact(const Author& author,
                                  std::span<const std::string> recipients) const;

    // If this is a list's copy of a user's own message: that its Message-ID is now public.
    [[nodiscard]] std::vector<Acquaintance> published_by(const Message& message,
                                                         const Author& author,
                                                         std::int64_t time) const;

private:
    mutable std::shared_mutex mutex_;
    Numbering keys_;
};

// The addresses in To and Cc.
std::vector<std::string> addressees_of(const Message& message);

}  // namespace nearword
