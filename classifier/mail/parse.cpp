#include "classifier/mail/parse.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "classifier/mail/address.hpp"
#include "classifier/mail/authentication.hpp"
#include "classifier/mail/body.hpp"
#include "classifier/mail/fields.hpp"
#include "classifier/mail/header_text.hpp"
#include "classifier/mail/mime.hpp"
#include "classifier/mail/transit.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_name_bytes = 100;

// The first of each is kept whatever precedes it.
constexpr std::array<std::string_view, 7> essential_headers{
    "subject", "from", "to", "reply-to", "date", "message-id", "content-type"};

// Fills in the subject, the headers and their traits.
class HeaderReader {
public:
    HeaderReader(Message& message, const ReadOptions& options)
        : message_(message), options_(options) {
        message_.headers.reserve(16);
        message_.traits.reserve(8);
    }

    void add(const Field& field) {
        const bool essential = is_first_essential(field.name);
        const ReadLimits& limits = options_.limits;
        if (equal_ignoring_case(field.name, "from")) ++from_count_;
        if (full_ && !essential) return;
        std::string name = lowered(field.name.substr(0, max_name_bytes));
        if (!essential && is_added_in_transit(name)) {
            if (name == results_header && results_.size() < max_results_headers) {
                results_.push_back(field.value);
            }
            return;
        }
        if (!essential && !has_room()) return;

        if (field.value.size() > limits.max_header_bytes &&
            unfolded(field.value, limits.max_header_bytes + 1).size() > limits.max_header_bytes) {
            message_.traits.emplace_back("limit:max_header_bytes");
        }
        std::string value = header_text(field.value, limits.max_header_bytes);
        // What decodes to nothing has still cost time.
        bytes_ += name.size() +
                  std::max(value.size(), std::min(field.value.size() / 4, limits.max_header_bytes));
        ++count_;
        if (name != "subject") {
            message_.headers.push_back({std::move(name), std::move(value)});
        } else if (essential) {
            message_.subject = without_spam_tags(value, options_.subject_tag);
        } else {
            message_.traits.emplace_back("mime:second-subject");
        }
    }

    void add_authentication() {
        if (results_.empty() || options_.trusted_authserv_id.empty()) return;
        const Address author =
            from_count_ == 1 ? parse_address(message_.header("from")) : Address{};
        for (const std::string_view value : results_) {
            std::ranges::move(
                authentication_traits(value, options_.trusted_authserv_id, author.domain()),
                std::back_inserter(message_.traits));
        }
    }

private:
    bool is_first_essential(std::string_view name) {
        for (std::size_t index = 0; index < essential_headers.size(); ++index) {
            if (!seen_[index] && equal_ignoring_case(name, essential_headers[index])) {
                seen_.set(index);
                return true;
            }
        }
        return false;
    }

    bool has_room() {
        const bool too_many = count_ >= options_.limits.max_headers;
        full_ = too_many || bytes_ >= options_.limits.max_all_header_bytes;
        if (full_) {
            message_.traits.emplace_back(too_many ? "limit:max_headers"
                                                  : "limit:max_all_header_bytes");
        }
        return !full_;
    }

    Message& message_;
    const ReadOptions& options_;
    std::bitset<essential_headers.size()> seen_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
    bool full_ = false;
    std::vector<std::string_view> results_;
    std::size_t from_count_ = 0;
};

}  // namespace

Message parse_message(std::string_view raw, const ReadOptions& options) {
    std::string with_line_feeds;  // for a file saved with CR alone; SMTP never carries one
    if (raw.find('\n') == std::string_view::npos) {
        with_line_feeds = raw;
        std::ranges::replace(with_line_feeds, '\r', '\n');
        raw = with_line_feeds;
    }
    Message message;
    HeaderReader headers(message, options);
    PartHeader content;
    FieldReader fields(without_file_prefix(raw));
    while (const auto field = fields.next()) {
        headers.add(*field);
        content.note(*field, options.limits.max_header_bytes);
    }
    headers.add_authentication();
    if (fields.count() > FieldReader::max_fields) message.traits.emplace_back("limit:max_headers");
    read_body(split_parts(content, fields.body(), options.limits), options.limits, message);

    std::ranges::sort(message.traits);
    message.traits.erase(std::unique(message.traits.begin(), message.traits.end()),
                         message.traits.end());
    return message;
}

std::vector<std::string_view> limits_passed(const Message& message) {
    constexpr std::string_view prefix = "limit:";
    std::vector<std::string_view> names;
    for (const std::string_view trait : message.traits) {
        if (trait.starts_with(prefix)) names.push_back(trait.substr(prefix.size()));
    }
    return names;
}

std::string raw_header(std::string_view raw, std::string_view name) {
    FieldReader fields(without_file_prefix(raw));
    while (const auto field = fields.next()) {
        if (equal_ignoring_case(field->name, name)) {
            return unfolded(field->value, ReadLimits{}.max_header_bytes);
        }
    }
    return {};
}

std::string decoded_header(std::string_view value) {
    return header_text(value, ReadLimits{}.max_header_bytes);
}

}  // namespace nearword
