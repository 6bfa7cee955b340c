#include "daemon/cli/review/tuned_file.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "daemon/cli/child_process.hpp"
#include "daemon/review/numbers.hpp"
#include "daemon/review/times.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

bool is_set_in(const Config& config, const std::string& threshold, const Path& file) {
    const auto origin = config.origins.find("thresholds." + threshold);
    return origin != config.origins.end() && origin->second.starts_with(file.string() + ':');
}

std::string settings_text(const Config& config, const Path& file, double spam) {
    const Thresholds& now = config.thresholds;
    std::string text = fmt::format("[thresholds]\nspam = {}\n", spam);
    // What an earlier tuning moved must be written again, or it would fall back out of order.
    const auto keep = [&](const std::string& key, double value, double in_order) {
        if (is_set_in(config, key, file) || in_order != value)
            text += fmt::format("{} = {}\n", key, in_order);
    };
    keep("unsure", now.unsure, std::min(now.unsure, spam));
    for (const auto& [key, value] : {std::pair{"subject_tag", now.subject_tag},
                                     {"quarantine", now.quarantine},
                                     {"reject", now.reject}}) {
        if (value) keep(key, *value, std::max(*value, spam));
    }
    return text;
}

void check_in_force(const Config& config, const Path& file) {
    const Config tuned = load_config(config.file);
    if (is_set_in(tuned, "spam", file)) return;
    throw Failure(Exit::config, fmt::format("{}: this sets thresholds.spam again, so remove it",
                                            tuned.origins.at("thresholds.spam")));
}

}  // namespace

Path write_tuned_file(const Config& config, double max_ham_lost,
                      const std::function<double()>& propose) {
    if (config.file.empty()) {
        throw Failure(Exit::usage,
                      "--write needs a config file to put conf.d beside: give --config");
    }
    const double spam = std::stod(computed_by_child([&] { return fmt::format("{}", propose()); }));
    Path file = conf_d_of(config.file) / "90-tuned.toml";
    const auto before = fs::exists(file) ? std::optional(read_file(file)) : std::nullopt;
    if (fs::create_directories(file.parent_path()))
        fs::permissions(file.parent_path(), fs::perms(0755));
    const std::string heading = fmt::format(
        "# Written at {} by `nearword tune --max-ham-lost {} --write`,\n"
        "# which will replace it. Delete it to go back.\n",
        local_time(present_moment()), percent(max_ham_lost));
    replace_file(file, heading + settings_text(config, file, spam), 0644);
    try {
        check_in_force(config, file);
    } catch (const Failure& failure) {
        before ? replace_file(file, *before, 0644) : void(fs::remove(file));
        throw Failure(Exit::config, fmt::format("{}\nthe proposal was not saved", failure.what()));
    }
    return file;
}

}  // namespace nearword
