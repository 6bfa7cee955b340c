#include <algorithm>
#include <memory>
#include <stdexcept>
#include <tuple>

#include <zstd.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/learning/corpus.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword::learning {
namespace {

std::size_t checked(std::size_t size) {
    if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
    return size;
}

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
    thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    const std::string bytes = serialise(message);
    digest = hash_of(bytes);
    packed.resize(ZSTD_compressBound(bytes.size()));
    packed.resize(checked(ZSTD_compressCCtx(context.get(), packed.data(), packed.size(),
                                            bytes.data(), bytes.size(), 1)));
    packed.shrink_to_fit();
}

Message Sample::message() const {
    thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    checked(ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), packed.data(),
                                packed.size()));
    return deserialise(bytes);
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
