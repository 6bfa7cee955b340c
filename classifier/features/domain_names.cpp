#include "classifier/features/domain_names.hpp"

#include <string>

#include <libpsl.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/name_table.hpp"

namespace nearword {
namespace {

constexpr std::size_t min_random_letters = 7;

bool is_one_of(char c, std::string_view letters) { return letters.find(c) != letters.npos; }

bool is_hard_to_say(char first, char second) {
    if (is_digit(first) || is_digit(second)) return is_digit(first) != is_digit(second);
    if (first == '-' || second == '-' || first == second) return false;
    if (first == 'q') return !is_one_of(second, "aiu");
    return !is_one_of(first, "aeiouylnrs") && !is_one_of(second, "aeiouyhlrst");
}

}  // namespace

bool has_cheap_ending(std::string_view site) {
    // clang-format off
    static constexpr auto endings = name_list({
        "autos", "beauty", "best", "bid", "biz", "boats", "bond", "buzz", "cc", "cf", "cfd",
        "click", "club", "cyou", "date", "fun", "ga", "gq", "hair", "homes", "icu", "life", "live",
        "loan", "lol", "ml", "mom", "monster", "online", "pics", "pw", "quest", "rest", "sbs",
        "shop", "site", "skin", "space", "store", "stream", "su", "tk", "top", "website", "win",
        "work", "xyz",
    });
    // clang-format on
    return endings.has(site.substr(site.rfind('.') + 1));
}

bool has_restricted_ending(std::string_view site) {
    take_until(site, '.');
    const std::string_view kind = take_until(site, '.');
    return kind == "gov" || kind == "edu" || kind == "mil" ||
           (!site.empty() && (kind == "ac" || kind == "go" || kind == "gob" || kind == "gouv"));
}

bool is_hosted(std::string_view site) {
    take_until(site, '.');
    return site.find('.') != site.npos &&
           psl_is_public_suffix2(psl_builtin(), std::string(site).c_str(), PSL_TYPE_ICANN) == 0;
}

bool looks_random(std::string_view domain) {
    while (!domain.empty()) {
        const std::string_view label = take_until(domain, '.');
        if (label.size() < min_random_letters || label.starts_with("xn--")) continue;
        std::size_t hard = 0;
        for (std::size_t at = 1; at < label.size(); ++at) {
            hard += is_hard_to_say(label[at - 1], label[at]) ? 1 : 0;
        }
        if (hard >= 3 && 4 * hard >= label.size()) return true;
    }
    return false;
}

}  // namespace nearword
