#include "classifier/mail/authentication.hpp"

#include "classifier/mail/fields.hpp"
#include "classifier/support/ascii.hpp"

namespace nearword {
namespace {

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

}  // namespace

std::vector<std::string> authentication_traits(std::string_view value, std::string_view authserv_id,
                                               std::string_view author_domain) {
    std::vector<std::string> traits;
    if (words_of(take_clause(value)).front() != lowered(authserv_id)) return traits;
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

}  // namespace nearword
