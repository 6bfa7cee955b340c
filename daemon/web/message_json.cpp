#include "daemon/web/message_json.hpp"

#include <boost/json/value.hpp>

#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "daemon/review/shading.hpp"

namespace nearword {
namespace {

namespace json = boost::json;

json::array shaded_as_json(std::string_view text, std::span<const Evidence> evidence,
                           TextPart place) {
    json::array pieces;
    for (const Shaded& piece : shade(shortened(trimmed(text), max_shown_bytes), evidence, place)) {
        json::object& object = pieces.emplace_back(nullptr).emplace_object();
        object["text"] = piece.text;
        if (piece.weight != 0) object["weight"] = piece.weight;
        if (!piece.via.empty()) object["via"] = piece.via;
    }
    return pieces;
}

template <class Item>
json::array pairs_as_json(const std::vector<Item>& items) {
    json::array pairs;
    for (const auto& [first, second] : items) pairs.emplace_back(json::array{first, second});
    return pairs;
}

}  // namespace

json::object message_as_json(const Message& message, std::span<const Evidence> evidence) {
    return {{"subject", shaded_as_json(message.subject, evidence, TextPart::subject)},
            {"text", shaded_as_json(message.text, evidence, TextPart::body)},
            {"shortened", trimmed(message.text).size() > max_shown_bytes},
            {"hidden_text", shortened(trimmed(message.hidden_text), max_shown_bytes)},
            {"alternative_text", shortened(trimmed(message.alternative_text), max_shown_bytes)},
            {"headers", pairs_as_json(message.headers)},
            {"links", pairs_as_json(message.links)},
            {"attachments", pairs_as_json(message.attachments)}};
}

}  // namespace nearword
