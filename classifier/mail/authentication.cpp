#include "classifier/mail/authentication.hpp"

#include <algorithm>

#include "classifier/mail/fields.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_results_bytes = 8 << 10;

// The lower-case words of a result. Comments and quoted strings repeat what the sender wrote, so
// comments are left out and a quoted string never ends a word.
std::vector<std::string> words_of(std::string_view clause) {
    std::vector<std::string> words(1);
    bool quoted = false;
    std::size_t comments = 0;
    for (std::size_t at = 0; at < clause.size(); ++at) {
        const char c = clause[at];
        if (c == '\\' && (quoted || comments > 0)) {
            ++at;
        } else if (c == '"' && comments == 0) {
            quoted = !quoted;
        } else if (!quoted && (c == '(' || (c == ')' && comments > 0))) {
            comments = c == '(' ? comments + 1 : comments - 1;
        } else if (c == ' ' && !quoted) {
            if (!words.back().empty()) words.emplace_back();
        } else if (comments == 0) {
            words.back() += to_lower(c);
        }
    }
    return words;
}

// The domain that a property such as "header.d=example.org" vouches for, if `result` is a pass.
std::string_view passed_domain(std::string_view result, std::string_view property) {
    const std::string_view name = take_until(property, '=');
    const bool vouches = (result == "dmarc=pass" && name == "header.from") ||
                         (result == "dkim=pass" && (name == "header.d" || name == "header.i")) ||
                         (result == "spf=pass" && name == "smtp.mailfrom");
    return vouches ? property.substr(property.rfind('@') + 1) : std::string_view();
}

// "mx.example.org", or "mx.example.org/4F2A91C07B".
std::string writer_of(std::string_view value) {
    return words_of(unfolded(take_clause(value), max_results_bytes)).front();
}

}  // namespace

std::vector<std::string> authentication_traits(std::string_view value, std::string_view authserv_id,
                                               std::string_view author_domain) {
    std::vector<std::string> traits;
    if (!(writer_of(value) + '/').starts_with(lowered(authserv_id) + '/')) return traits;
    const std::string text = unfolded(value, max_results_bytes);
    value = text;
    take_clause(value);
    while (!value.empty()) {
        const std::vector<std::string> words = words_of(take_clause(value));
        const std::string_view result = first_token(words.front());
        if (result.find('=') == std::string_view::npos) continue;
        traits.push_back("auth:" + std::string(result));
        const auto is_author = [&](const std::string& word) {
            return passed_domain(result, word) == author_domain;
        };
        if (!author_domain.empty() && std::ranges::any_of(words, is_author)) {
            traits.emplace_back("auth:aligned");
        }
    }
    return traits;
}

bool verifier_vouches(std::string_view raw, std::string_view authserv_id,
                      std::string_view author_domain, const ResultsWarrant& warrant) {
    if (authserv_id.empty()) return false;
    const std::string stamped = lowered(authserv_id) + '/' + lowered(warrant.queue_id);
    bool is_above_received = warrant.has_own_received;
    bool vouches = false;
    std::size_t read = 0;
    std::size_t authors = 0;
    FieldReader fields(without_file_prefix(raw));
    while (const auto field = fields.next()) {
        if (equal_ignoring_case(field->name, "from")) ++authors;
        if (equal_ignoring_case(field->name, "received")) is_above_received = false;
        if (!equal_ignoring_case(field->name, results_header) || ++read > max_results_headers)
            continue;
        if (is_above_received ||
            (!warrant.queue_id.empty() && writer_of(field->value) == stamped)) {
            const auto traits = authentication_traits(field->value, authserv_id, author_domain);
            vouches = vouches || std::ranges::count(traits, "auth:aligned") > 0;
        }
    }
    return vouches && authors == 1;
}

}  // namespace nearword
