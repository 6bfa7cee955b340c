#include "daemon/cli/setup/dovecot_recipe.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "classifier/text/ascii.hpp"
#include "daemon/cli/invocation.hpp"

namespace nearword {

std::map<std::string_view, std::string_view> embedded_dovecot_files();  // see cmake/embed.cmake

namespace {

constexpr std::string_view hook_prefix = "imapsieve_mailbox";

void replace_each(std::string& text, std::string_view old, std::string_view with) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
        text.replace(at, old.size(), with);
    }
}

std::string value_at(const DovecotSettings& site, const DovecotKey& key) {
    const auto found = site.find(key);
    return found == site.end() ? "" : found->second;
}

bool lists(std::string_view value, std::string_view item) {
    return std::ranges::count(items_of(value), item) > 0;
}

std::string shell_word(std::string word) {
    if (word.find_first_of(" \t\n'\"\\$`&|;<>()*?[]{}!#~") == std::string::npos) return word;
    replace_each(word, "'", R"('\'')");
    return "'" + word + "'";
}

// This program, with the options that chose its settings.
std::string own_command(const Invocation& invocation) {
    std::string command = shell_word(std::filesystem::read_symlink("/proc/self/exe"));
    for (const auto& [option, path] : {std::pair(" --config ", invocation.config_argument),
                                       std::pair(" --state ", invocation.state_argument)}) {
        if (!path.empty()) command += option + shell_word(std::filesystem::absolute(path));
    }
    return command;
}

struct JunkFolder {
    std::string section = "namespace inbox";
    std::string prefix;
    std::string name = "Junk";
};

JunkFolder junk_folder_of(const DovecotSettings& site) {
    JunkFolder junk;
    for (const auto& [key, value] : site) {
        if (key.size() == 2 && key[1] == "inbox" && value == "yes") junk.section = key[0];
    }
    junk.prefix = value_at(site, {junk.section, "prefix"});
    for (const auto& [key, value] : site) {
        if (key.size() != 3 || key[0] != junk.section || key[2] != "special_use") continue;
        if (!lists(value, "Junk")) continue;
        // Of several, take the one that users are given. We give it, so the choice then stays.
        junk.name = key[1].substr(key[1].find(' ') + 1);
        if (value_at(site, {key[0], key[1], "auto"}) == "subscribe") break;
    }
    return junk;
}

// Where Dovecot has room for one value only, the site's must not be pushed out by ours.
class Merger {
public:
    Merger(const DovecotSettings& site, const Path& script_folder, bool old_syntax)
        : site_(site), ours_(script_folder), old_syntax_(old_syntax) {}

    std::string merged(std::string_view recipe) {
        std::string text;
        while (!recipe.empty()) {
            const std::string_view line = take_line(recipe);
            std::string_view value = trimmed(line);
            const std::string_view name = trimmed(take_until(value, '='));
            if (name.starts_with("sieve_") || name.starts_with(hook_prefix)) {
                if (!value.empty()) {
                    text += line.substr(0, line.find(name));
                    text += merged_setting(std::string(name), std::string(trimmed(value))) + '\n';
                    continue;
                }
            }
            text += std::string(line) + '\n';
        }
        return text;
    }

    std::set<Path> program_folders;  // of the site's, where it looks for our programs

private:
    std::string merged_setting(std::string name, std::string value) {
        const std::string theirs = present(name);
        if (name.ends_with("_bin_dir") && !theirs.empty() && theirs != value) {
            program_folders.insert(value = theirs);
        } else if (name == "sieve_plugins" || name == "sieve_global_extensions") {
            std::vector<std::string> items = items_of(theirs);
            for (const std::string& item : items_of(value)) {
                if (!lists(theirs, item)) items.push_back(item);
            }
            value = fmt::to_string(fmt::join(items, " "));
        } else if (name == "sieve_before") {
            for (int number = 2; is_taken(name); ++number) {
                name = fmt::format("sieve_before{}", number);
            }
        } else if (name.starts_with(hook_prefix)) {
            const int number = name[hook_prefix.size()] - '0' + hooks_of_site();
            name.replace(hook_prefix.size(), 1, std::to_string(number));
        }
        return name + " = " + value;
    }

    [[nodiscard]] int hooks_of_site() const {
        const auto hook = [](int number) { return fmt::format("{}{}_", hook_prefix, number); };
        int count = 0;
        while (!present(hook(count + 1) + "name").empty() && !is_ours(hook(count + 1) + "before")) {
            ++count;
        }
        return count;
    }

    [[nodiscard]] std::string present(const std::string& name) const {
        return value_at(site_, old_syntax_ ? DovecotKey{"plugin", name} : DovecotKey{name});
    }
    [[nodiscard]] bool is_ours(const std::string& name) const {
        return present(name).find(ours_) != std::string::npos;
    }
    [[nodiscard]] bool is_taken(const std::string& name) const {
        return !present(name).empty() && !is_ours(name);
    }

    const DovecotSettings& site_;
    std::string ours_;
    bool old_syntax_;
};

}  // namespace

bool RecipeFile::is_in_place() const {
    return access(path.c_str(), is_program() ? R_OK | X_OK : R_OK) == 0 &&
           read_file(path) == content;
}

DovecotRecipe::DovecotRecipe(const Dovecot& dovecot, const DovecotSettings& site,
                             const Invocation& invocation)
    : script_folder(dovecot.folder() / "nearword") {
    const JunkFolder junk = junk_folder_of(site);
    junk_folder = junk.prefix + junk.name;
    const auto fitted = [&](std::string_view shipped) {
        std::string text(shipped);
        replace_each(text, "/etc/dovecot/nearword", script_folder.string());
        replace_each(text, "/usr/bin/nearword", own_command(invocation));
        replace_each(text, "\"Junk\"", '"' + junk_folder + '"');
        replace_each(text, "namespace inbox {", junk.section + " {");
        replace_each(text, "mailbox Junk {", "mailbox \"" + junk.name + "\" {");
        return text;
    };

    const auto shipped = embedded_dovecot_files();
    Merger merger(site, script_folder, dovecot.has_old_syntax());
    // The number has it read after the files whose values it takes over.
    files.push_back(
        {dovecot.folder() / "conf.d/99-nearword.conf",
         merger.merged(fitted(
             shipped.at(dovecot.has_old_syntax() ? "90-nearword.conf" : "90-nearword-2.4.conf")))});
    for (const auto& [name, content] : shipped) {
        if (!name.starts_with("nearword/")) continue;
        const RecipeFile file{dovecot.folder() / name, fitted(content)};
        files.push_back(file);
        if (!file.is_program()) continue;
        for (const Path& folder : merger.program_folders) {
            files.push_back({folder / file.path.filename(), file.content});
        }
    }
}

std::vector<std::string> DovecotRecipe::unmet_in(const DovecotSettings& site) const {
    std::vector<std::string> unmet;
    for (const auto& [key, value] : parse_dovecot_settings(settings_file().content)) {
        const std::string present = value_at(site, key);
        const auto holds = [&](const std::string& item) {
            return item.starts_with('$') || lists(present, item);
        };
        if (std::ranges::all_of(items_of(value), holds)) continue;
        // 2.4 may print "list { item = yes }" as "list = item".
        if (lists(value_at(site, {key.begin(), key.end() - 1}), key.back())) continue;
        unmet.push_back(fmt::to_string(fmt::join(key, " { ")));
    }
    return unmet;
}

bool DovecotRecipe::is_used_by(const DovecotSettings& site) const {
    return std::ranges::any_of(site, [&](const auto& setting) {
        return setting.second.find(script_folder.string() + '/') != std::string::npos;
    });
}

std::vector<Path> DovecotRecipe::files_not_in_place() const {
    std::vector<Path> paths;
    for (const RecipeFile& file : files) {
        if (!file.is_in_place()) paths.push_back(file.path);
    }
    return paths;
}

}  // namespace nearword
