// Whole messages, under the usual limits and under tiny ones, and their stored form.
#include "classifier/mail/address.hpp"
#include "classifier/mail/forwarded.hpp"
#include "classifier/mail/parse.hpp"
#include "classifier/mail/redirect.hpp"
#include "classifier/mail/stored.hpp"
#include "classifier/text/unicode.hpp"
#include "tests/fuzz/target.hpp"

namespace nearword {
namespace {

void require_text(const std::string& text) { require(text == valid_utf8(text), "text is UTF-8"); }

void examine(std::string_view raw, const ReadLimits& limits) {
    Message message = parse_message(raw, {limits, "[tag]", "mx.example.org"});
    for (const std::string* text :
         {&message.subject, &message.text, &message.hidden_text, &message.alternative_text,
          &message.attached_text, &message.certain_text}) {
        require_text(*text);
    }
    for (const auto& [name, value] : message.headers) {
        require_text(value);
        require(value.find_first_of("\r\n") == std::string::npos, "a header is one line");
        require_text(parse_address(value).name);
    }
    for (const auto& [target, text] : message.links) {
        require_text(target);
        require_text(text);
        require_text(host_of(target));
        require_text(inner_target(target));
    }
    for (const auto& [name, type] : message.attachments) {
        require_text(name);
        require_text(type);
    }
    for (const std::string& trait : message.traits) require_text(trait);
    require(message.text.size() <= limits.max_text_bytes, "the text keeps to its limit");
    require(message.links.size() <= limits.max_links, "the links keep to their limit");
    message.unread_files.clear();
    require(deserialise(serialise(message)) == message, "storing changes nothing");
}

}  // namespace

void fuzz(std::string_view input) {
    examine(input, {});
    examine(input, {60, 100, 3, 2, 10, 3, 1, 120, 40, 20, 1, 200, 2, 500, 1, 100});
    forwarded_messages(input);
    read_or_refuse([&] { identity_of(deserialise(input)); });
}

}  // namespace nearword
