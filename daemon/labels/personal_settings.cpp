#include "daemon/labels/personal_settings.hpp"

#include <ctime>

#include <fmt/core.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "daemon/config/settings.hpp"
#include "daemon/labels/corrections.hpp"
#include "daemon/personal/reader_profile.hpp"
#include "daemon/store/sample_store.hpp"

namespace nearword {
namespace {

bool names_sender(const PersonalSetting& setting) {
    return setting.key == PersonalSetting::allow || setting.key == PersonalSetting::block ||
           setting.key == PersonalSetting::undo;
}

// A list entry and the undoing of a rule do not replace each other.
std::string topic_of(const PersonalSetting& setting) {
    if (setting.key == PersonalSetting::undo) return setting.key + ' ' + setting.value;
    return names_sender(setting) ? setting.value : setting.key;
}

PersonalSetting checked(const PersonalSetting& given) {
    PersonalSetting setting{lowered(trimmed(given.key)), lowered(trimmed(given.value)),
                            std::time(nullptr)};
    if (Thresholds tried; !names_sender(setting)) {
        set_threshold(tried, setting.key, setting.value);
    } else if (!address_or_domain.accepts(setting.value) ||
               printable(setting.value) != setting.value) {
        throw Failure(Exit::usage,
                      fmt::format("'{}' is not {}", setting.value, address_or_domain.description));
    }
    return setting;
}

}  // namespace

void change_personal_settings(const Store& store, const Config& config, const std::string& reader,
                              const std::vector<PersonalSetting>& added, const Strings& removed) {
    SampleStore samples = store.samples();
    samples.transaction([&] {
        std::vector<PersonalSetting> settings = samples.personal_settings(reader);
        const auto remove = [&](const std::string& topic) {
            return std::erase_if(
                settings, [&](const PersonalSetting& each) { return topic_of(each) == topic; });
        };
        for (const std::string& topic : removed) {
            if (remove(lowered(trimmed(topic))) == 0)
                throw Failure(Exit::no_input,
                              fmt::format("{} has no setting for {}", reader, topic));
        }
        for (const PersonalSetting& each : added) {
            const PersonalSetting setting = checked(each);
            remove(topic_of(setting));
            settings.push_back(setting);
        }
        if (settings.size() > max_settings_of_a_reader) {
            throw Failure(Exit::usage, fmt::format("a reader may have at most {} settings",
                                                   max_settings_of_a_reader));
        }
        samples.set_personal_settings(reader, settings);
    });
    publish_corrections(store, config, reader);
}

}  // namespace nearword
