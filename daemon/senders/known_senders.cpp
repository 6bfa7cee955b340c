#include "daemon/senders/known_senders.hpp"

#include "classifier/hashing/hash.hpp"

namespace nearword {

std::uint64_t KnownSenders::key_of(Feature feature, std::string_view text, Number site) {
    return hash_of(text, std::uint64_t{site} << 8U | static_cast<std::uint8_t>(feature));
}

KnownSenders::KnownSenders(SealedFile file)
    : file_(std::move(file)),
      names_(file_.section(0)),
      name_ends_(file_.array<std::uint32_t>(1)),
      records_(file_.array<Record>(2)) {
    const auto by_name = file_.array<std::uint64_t>(3);
    const auto features = file_.array<std::uint64_t>(4);
    const auto source = file_.array<Source>(5);
    file_.require(source.size() == 1 && name_ends_.size() == records_.size() &&
                      HashIndex::can_read(by_name) && HashIndex::can_read(features),
                  "its tables do not fit together");
    source_ = source.front();
    by_name_ = HashIndex(by_name);
    features_ = HashIndex(features);
}

std::string_view KnownSenders::name(Number number) const {
    const std::uint32_t start = number == 0 ? 0 : name_ends_[number - 1];
    return names_.substr(start, name_ends_[number] - start);
}

const Record* KnownSenders::find(std::string_view name) const {
    // The names are compared too: a sender could choose an address for its hash.
    const Number number = by_name_.find(hash_of(name));
    return number < size() && this->name(number) == name ? &records_[number] : nullptr;
}

}  // namespace nearword
