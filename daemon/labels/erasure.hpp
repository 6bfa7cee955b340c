// What is one person's, and so goes when they are erased.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/personal/personal_setting.hpp"
#include "daemon/store/sample.hpp"
#include "daemon/store/store.hpp"

namespace nearword {

struct Config;

// Whether `written` is the lower-case `address`, in any letter case and with any +detail.
bool is_address_of(std::string_view written, std::string_view address);

// The mail that was from or to an address, or that it labelled, with every copy of it.
struct PersonalData {
    std::set<std::string> identities;  // also of mail that only the log has
    std::set<std::string> submitters;
    std::vector<SampleId> samples;
    std::vector<std::int64_t> decisions;
    // What remains to each reader whose settings are theirs or name them.
    std::map<std::string, std::vector<PersonalSetting>> settings;
};

// It reads all content, and changes nothing.
PersonalData find_personal_data(const Store& store, const Dataset& dataset,
                                std::string_view address);

// Deletes the labels that wait in the spool from this address, or about its mail.
void erase_spooled_labels(const Config& config, std::string_view address);

// Whether so many of a class go that the address is more likely a list's or the site's own.
constexpr bool is_bulk_erasure(std::size_t erased, std::size_t of) {
    return erased > 20 && erased * 5 > of;
}

}  // namespace nearword
