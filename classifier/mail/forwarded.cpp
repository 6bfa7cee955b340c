#include "classifier/mail/forwarded.hpp"

#include "classifier/attachments/file_kind.hpp"
#include "classifier/mail/attached_files.hpp"
#include "classifier/mail/part_text.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {

std::vector<std::string> forwarded_messages(std::string_view raw, const ReadLimits& limits) {
    const Entity entity = split_entity(without_file_prefix(raw), limits);
    std::vector<std::string> messages;
    if (equal_ignoring_case(parameter(entity.header.type, "report-type"), "delivery-status"))
        return messages;

    const std::vector<Part> parts =
        split_parts(entity.header, entity.body, limits, Forwards::attached).attachments;
    Message listed;
    list_attachments(parts, "", listed);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const auto& [name, type] = listed.attachments[index];
        if (!is_message_type(type) && ending_of(name) != "eml") continue;
        std::string bytes = decoded_start(parts[index], parts[index].body.size());
        if (FieldReader(without_file_prefix(bytes)).next()) messages.push_back(std::move(bytes));
    }
    return messages;
}

}  // namespace nearword
