#include "daemon/web/http.hpp"

#include <charconv>

#include <boost/json/value.hpp>

#include "classifier/text/ascii.hpp"
#include "daemon/json_text.hpp"

namespace nearword {
namespace {

std::string form_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view digits = text.substr(at + 1, 2);
        const char* const end = digits.data() + digits.size();
        unsigned byte = 0;
        if (text[at] == '%' && digits.size() == 2 &&
            std::from_chars(digits.data(), end, byte, 16).ptr == end) {
            decoded += static_cast<char>(byte);
            at += 2;
        } else {
            decoded += text[at] == '+' ? ' ' : text[at];
        }
    }
    return decoded;
}

}  // namespace

std::string_view Request::path() const {
    return std::string_view(target).substr(0, target.find('?'));
}

std::string Request::parameter(std::string_view name) const {
    std::string_view query = target;
    take_until(query, '?');
    while (!query.empty()) {
        std::string_view pair = take_until(query, '&');
        if (take_until(pair, '=') == name) return form_decoded(pair);
    }
    return {};
}

Response json_response(const boost::json::value& value, unsigned status) {
    return {status, "application/json", json_text(value) + '\n'};
}

Response error_response(unsigned status, std::string_view message) {
    return json_response(boost::json::object{{"error", message}}, status);
}

}  // namespace nearword
