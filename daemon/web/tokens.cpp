#include "daemon/web/tokens.hpp"

#include <array>
#include <cstdint>

#include <unistd.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/support/failure.hpp"

namespace nearword {
namespace {

constexpr std::size_t shortest_token = 32;

std::string_view secret_name(Access access) {
    return access == Access::review ? "web-token" : "monitoring-token";
}

// Empty if there is none, or none that is long enough to be a secret.
std::string stored_token(const Store& store, Access access) {
    const std::string token = store.secret(secret_name(access));
    return token.size() < shortest_token ? "" : token;
}

// Its time does not tell how much of a guess was right.
bool same_secret(std::string_view given, std::string_view secret) {
    if (secret.empty() || given.size() != secret.size()) return false;
    volatile int difference = 0;
    for (std::size_t at = 0; at < secret.size(); ++at)
        difference = difference | (given[at] ^ secret[at]);
    return difference == 0;
}

}  // namespace

std::string token_for(const Store& store, Access access) {
    if (std::string token = stored_token(store, access); !token.empty()) return token;
    std::array<std::uint64_t, 2> random{};
    if (getentropy(random.data(), sizeof random) != 0)
        throw system_failure(Exit::system, "getentropy");
    std::string token = to_hex(random[0]) + to_hex(random[1]);
    store.set_secret(secret_name(access), token);
    return token;
}

void revoke_token(const Store& store, Access access) { store.set_secret(secret_name(access), ""); }

Access access_of(const Store& store, std::string_view token) {
    for (const Access access : {Access::review, Access::monitoring}) {
        if (same_secret(token, stored_token(store, access))) return access;
    }
    return Access::none;
}

}  // namespace nearword
