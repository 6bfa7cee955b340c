#include "classifier/mail/twins.hpp"

#include <algorithm>
#include <unordered_set>

#include "classifier/hashing/hash.hpp"
#include "classifier/mail/address.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

bool has_telling_headers(const Message& message) {
    return !message.header("message-id").empty() || !message.header("date").empty();
}

std::unordered_set<std::string_view> all_words_of(const Message& message) {
    std::unordered_set<std::string_view> words;
    for (const std::string* text :
         {&message.text, &message.hidden_text, &message.alternative_text, &message.attached_text}) {
        for (std::string_view rest = *text; !rest.empty();) {
            for (std::string_view line = take_line(rest); !line.empty();)
                words.insert(take_until(line, ' '));
        }
    }
    words.erase("");
    return words;
}

}  // namespace

TwinKeys twin_keys_of(const Message& message) {
    std::string heading = parse_address(message.header("from")).address;
    for (const std::string_view name : {"message-id", "date"})
        heading.append("\n").append(message.header(name));
    if (!has_telling_headers(message)) heading += message.subject;
    std::erase_if(heading,
                  [](char c) { return c == ' ' || !is_ascii(c); });  // charsets are read better now
    const std::string former = to_hex(hash_of(heading, 1));
    const std::string present = to_hex(hash_of(heading, 2));
    return message.identity.empty() ? TwinKeys{former, present} : TwinKeys{present, former};
}

bool are_twins(const Message& one, const Message& other) {
    const auto words = all_words_of(one);
    const auto other_words = all_words_of(other);
    const std::size_t shared = std::ranges::count_if(
        words, [&](std::string_view word) { return other_words.contains(word); });
    if (!has_telling_headers(one)) return shared == std::max(words.size(), other_words.size());
    return 2 * shared >= std::min(words.size(), other_words.size());
}

}  // namespace nearword
