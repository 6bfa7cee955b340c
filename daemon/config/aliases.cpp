#include "daemon/config/aliases.hpp"

#include "classifier/text/ascii.hpp"

namespace nearword {

void read_aliases(std::string_view text, Aliases& aliases) {
    text = without_byte_order_mark(text);
    Strings ignored;
    Strings* targets = &ignored;
    while (!text.empty()) {
        std::string_view line = take_line(text);
        if (trimmed(line).empty() || trimmed(line).starts_with('#')) continue;
        const auto take_word = [&line](const char* ends) {
            const std::string_view word = line.substr(0, line.find_first_of(ends));
            line.remove_prefix(std::min(line.size(), word.size() + 1));
            return lowered(word);
        };
        if (!is_space(line.front())) {  // an indented line continues the one before
            const auto [entry, is_new] = aliases.try_emplace(take_word(" \t:"));
            targets = is_new ? &entry->second : &ignored;
        }
        while (!line.empty()) {
            std::string target = take_word(" \t,");
            if (!target.empty() && target != ":") targets->push_back(std::move(target));
        }
    }
}

}  // namespace nearword
