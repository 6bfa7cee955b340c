#include "daemon/site/limits.hpp"

#include <map>

#include <fmt/core.h>

#include "daemon/store/sample_store.hpp"

namespace nearword {
namespace {

constexpr const char* content_limit = "log.keep_content_days";

// A store notes each as a property of the same name.
std::map<std::string, std::int64_t*> limits_in(Config& config) {
    return {{"log.keep_days", &config.log.keep_days},
            {content_limit, &config.log.keep_content_days},
            {"log.max_mb", &config.log.max_mb},
            {"training.keep_days", &config.training.keep_days},
            {"training.max_samples", &config.training.max_samples},
            {"training.max_mb", &config.training.max_mb},
            {"training.keep_models", &config.training.keep_models}};
}

}  // namespace

Config with_site_limits(const Store& store, Config config) {
    if (!store.is_shared()) return config;
    SampleStore samples = store.samples();
    for (const auto& limit : limits_in(config)) {
        const std::vector<std::string> noted = samples.property(limit.first);
        const std::vector<std::string> own{std::to_string(*limit.second)};
        if (!config.origins.contains(limit.first)) {
            if (!noted.empty()) *limit.second = std::stoll(noted.front());
        } else if (noted != own) {
            samples.transaction([&] { samples.set_property(limit.first, own); });
        }
    }
    return config;
}

bool site_keeps_content(SampleStore& samples) {
    return samples.property(content_limit) != std::vector<std::string>{"0"};
}

void carry_limits(const Store& store, SampleStore& replacement) {
    Config any;
    for (const auto& [name, value] : limits_in(any)) {
        if (!store.is_shared()) {
            replacement.set_property(name, {});
        } else if (const auto noted = store.samples().property(name); !noted.empty()) {
            replacement.set_property(name, noted);
        }
    }
}

std::vector<std::string> limits_from_other_hosts(const Store& store, Config config) {
    Config site = with_site_limits(store, config);
    std::vector<std::string> lines;
    for (const auto& [name, value] : limits_in(site)) {
        if (*value != *limits_in(config).at(name))
            lines.push_back(fmt::format("{} = {}", name, *value));
    }
    return lines;
}

}  // namespace nearword
