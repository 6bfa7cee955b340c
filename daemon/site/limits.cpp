#include "daemon/site/limits.hpp"

#include <map>
#include <string>
#include <vector>

#include "daemon/store/sample_store.hpp"

namespace nearword {

Config with_site_limits(const Store& store, Config config) {
    if (!store.is_shared()) return config;
    const std::map<std::string, std::int64_t*> limits{
        {"log.keep_days", &config.log.keep_days},
        {"log.keep_content_days", &config.log.keep_content_days},
        {"log.max_mb", &config.log.max_mb},
        {"training.keep_days", &config.training.keep_days},
        {"training.max_samples", &config.training.max_samples},
        {"training.max_mb", &config.training.max_mb},
        {"training.keep_models", &config.training.keep_models}};
    SampleStore samples = store.samples();
    for (const auto& limit : limits) {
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

}  // namespace nearword
