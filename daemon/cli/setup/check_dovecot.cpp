#include <algorithm>

#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "daemon/cli/setup/checkup.hpp"
#include "daemon/cli/setup/dovecot_recipe.hpp"
#include "daemon/cli/setup/postfix.hpp"

namespace nearword {

bool check_dovecot(const Invocation& invocation, const Dovecot& dovecot, Findings& findings) {
    DovecotSettings site;
    try {
        site = dovecot.settings();
    } catch (const Failure& failure) {
        Findings::advice("dovecot", fmt::format("not checked, as {}", failure.what()), {});
        return false;
    }
    const DovecotRecipe recipe(dovecot, site, invocation);
    const std::string fix = dovecot.setup_command() + " --apply";
    if (!recipe.is_used_by(site)) {
        Findings::advice("dovecot", "users' moves into and out of Junk teach nothing", fix);
        return false;
    }
    // Settings that were copied by hand serve as well as those that we wrote.
    std::vector<Path> changed = recipe.files_not_in_place();
    std::erase(changed, recipe.settings_file().path);
    const auto differing = std::ranges::find_if(
        changed, [](const Path& path) { return std::filesystem::exists(path); });
    if (differing != changed.end()) {  // an earlier release's recipe works on with what it has
        Findings::advice("dovecot", differing->string() + " is not this release's", fix);
    } else if (!changed.empty()) {
        findings.problem("dovecot", changed.front().string() + " is missing", fix);
    } else if (const auto unmet = recipe.unmet_in(site); !unmet.empty()) {
        findings.problem("dovecot", "the recipe's setting " + unmet.front() + " is not in force",
                         fix);
    } else {
        Findings::fine("dovecot",
                       "files spam in " + recipe.junk_folder + ", and learns from moves");
    }
    return true;
}

void check_delivery_through_dovecot(const Postfix& postfix) {
    for (const std::string name : {"virtual_transport", "mailbox_transport", "local_transport",
                                   "mailbox_command", "transport_maps", "mailbox_transport_maps"}) {
        const std::string value = postfix.value(name);
        const bool may_be_dovecot = value.starts_with("lmtp:") || name.ends_with("_maps") ||
                                    value.find("dovecot") != std::string::npos;
        if (!value.empty() && may_be_dovecot) return;
    }
    Findings::advice("dovecot", "Postfix delivers past Dovecot, so spam is not filed in Junk",
                     "deliver through Dovecot's LMTP or LDA; see docs/install.md");
}

}  // namespace nearword
