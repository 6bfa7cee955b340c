// A spamd request, which must be the same however its bytes are split.
#include <algorithm>

#include "daemon/server/spamd_request.hpp"
#include "tests/fuzz/target.hpp"

namespace nearword {
namespace {

std::string outcome_of(std::string_view bytes, std::size_t piece_bytes) {
    SpamdReader reader(200);
    bool ended = false;
    while (!ended && !bytes.empty()) {
        std::string_view piece = bytes.substr(0, piece_bytes);
        bytes.remove_prefix(piece.size());
        while (!ended && !piece.empty()) ended = reader.consume(piece, 1 << 20);
    }
    if (!ended && !reader.finish()) return "nothing";
    if (!reader.error.empty()) return "refused";
    return reader.request.user + std::string(reader.request.message.view());
}

}  // namespace

void fuzz(std::string_view input) {
    require(outcome_of(input, input.size()) == outcome_of(input, 1 + input.size() % 7),
            "splitting changes nothing");
}

}  // namespace nearword
