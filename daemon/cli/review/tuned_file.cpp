#include "daemon/cli/review/tuned_file.hpp"

#include <array>
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/support/failure.hpp"
#include "daemon/review/written.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

// An exception in the child is reported there in the usual way, and its exit code becomes ours.
double computed_by_child(const std::function<double()>& compute) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw system_failure(Exit::system, "pipe");
    const FileDescriptor reading(ends[0]);
    FileDescriptor writing(ends[1]);
    const pid_t child = fork();
    if (child < 0) throw system_failure(Exit::system, "fork");
    if (child == 0) {
        write_all(writing.get(), fmt::format("{}", compute()), "pipe");
        std::exit(0);
    }
    writing = FileDescriptor();
    const std::string answer = read_all(reading.get(), "pipe");
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFEXITED(status)) throw Failure(Exit::system, "tuning was interrupted");
    if (WEXITSTATUS(status) != 0) std::exit(WEXITSTATUS(status));
    return std::stod(answer);
}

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
    const double spam = computed_by_child(propose);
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
