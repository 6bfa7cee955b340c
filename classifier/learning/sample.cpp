#include "classifier/learning/sample.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "classifier/hashing/hash.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::learning {
namespace {

// The subject without "Re:", numbers and spacing, or failing that the start of the text.
std::uint64_t family_of(const Message& message) {
    std::string_view subject = message.subject;
    while (subject.find(':') < 6) take_until(subject, ':');
    std::string letters;
    for (const std::string_view text : {subject, std::string_view(message.text).substr(0, 200)}) {
        for (const char c : text) {
            if (is_letter(c) || !is_ascii(c)) letters += to_lower(c);
        }
        if (letters.size() >= 6) break;
    }
    return hash_of(letters);
}

}  // namespace

Sample::Sample(const Message& message, Label label, float weight)
    : family(family_of(message)), label(label), weight(weight) {
    const auto bytes = std::make_shared<std::string>(serialise(message));
    bytes->shrink_to_fit();
    digest = hash_of(*bytes);
    this->message = [bytes] { return deserialise(*bytes); };
}

Sample::Sample(std::function<Message()> read, Label label, float weight)
    : message(std::move(read)), label(label), weight(weight) {
    const Message content = message();
    digest = hash_of(serialise(content));
    family = family_of(content);
}

Samples in_learning_order(const std::vector<Sample>& samples) {
    Samples sorted;
    for (const Sample& sample : samples) sorted.push_back(&sample);
    std::ranges::sort(sorted, {}, [](const Sample* sample) {
        return std::tuple(sample->label, sample->family, sample->digest, sample->weight);
    });
    return sorted;
}

}  // namespace nearword::learning
