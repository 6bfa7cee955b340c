#include "daemon/cli/skipped.hpp"

#include <fmt/core.h>

#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

std::string skip_line(const std::string& reason, const Skips& skips) {
    return fmt::format("skipped {}: {} ({}{})", skips.count, reason,
                       skips.count > 1 ? "such as " : "", printable(skips.example));
}

}  // namespace

std::string summary_of(const Skipped& skipped) {
    std::string summary;
    for (const auto& [reason, skips] : skipped) summary += "\n  " + skip_line(reason, skips);
    return summary;
}

void print_skipped(const Skipped& skipped) {
    for (const auto& [reason, skips] : skipped) {
        fmt::print(stderr, "nearword: {}\n", skip_line(reason, skips));
    }
}

}  // namespace nearword
