#include "classifier/mail/body.hpp"

#include <algorithm>
#include <cstring>

#include "classifier/html/reader.hpp"
#include "classifier/html/tokenizer.hpp"
#include "classifier/mail/header_text.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/charset.hpp"
#include "classifier/text/encodings.hpp"
#include "classifier/text/plain_text.hpp"
#include "classifier/text/scan.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_file_name_bytes = 600;
constexpr std::size_t max_inner_subject_bytes = 200;
constexpr std::size_t meta_tag_bytes = 4096;

// How much each part may have, so that small ones are read whole and large ones share the rest.
std::size_t fair_share(const std::vector<Part>& parts, std::size_t budget) {
    std::vector<std::size_t> sizes;
    sizes.reserve(parts.size());
    for (const Part& part : parts) sizes.push_back(part.body.size());
    std::ranges::sort(sizes);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        const std::size_t share = budget / (sizes.size() - index);
        if (sizes[index] > share) return share;
        budget -= sizes[index];
    }
    return std::string_view::npos;
}

// Filler repeats itself, so the end is joined on where it reads as the beginning left off. Then a
// comment, an element or a group of base64 that is open at the seam is closed as it would have
// been.
std::string both_ends(std::string_view body, std::size_t max_bytes) {
    constexpr std::size_t context_bytes = 100;
    const std::size_t head_bytes = max_bytes / 2;
    std::string_view head = body.substr(0, head_bytes);
    std::string_view tail = body.substr(body.size() - head_bytes / 4 * 4);
    const std::string_view context =
        head.substr(head.size() - std::min(head.size(), context_bytes));
    const std::string_view seam = tail.substr(0, tail.size() / 4);
    if (const void* same = memmem(seam.data(), seam.size(), context.data(), context.size())) {
        tail.remove_prefix(static_cast<const char*>(same) - tail.data() + context.size());
    } else if (const std::size_t line = next_line(seam, 0); line < seam.size()) {
        head = head.substr(0, head.rfind('\n') + 1);
        tail.remove_prefix(line);
    }
    return std::string(head).append(tail);
}

LineFormat line_format(std::string_view type) {
    if (!equal_ignoring_case(parameter(type, "format"), "flowed")) return LineFormat::fixed;
    return equal_ignoring_case(parameter(type, "delsp"), "yes") ? LineFormat::flowed_deleting_space
                                                                : LineFormat::flowed;
}

void start_paragraph(std::string& text) {
    if (!text.empty() && text.back() != '\n') text += '\n';
}

void append_paragraph(std::string& text, std::string&& more) {
    if (text.empty()) {
        text = std::move(more);
    } else if (!more.empty()) {
        if (text.ends_with(' ')) text.pop_back();
        start_paragraph(text);
        text += more;
    }
}

void read_html(std::string_view source, std::size_t max_links, Message& message) {
    html::Page page =
        html::read_page(source, max_links - std::min(max_links, message.links.size()));
    append_paragraph(message.text, std::move(page.text));
    append_paragraph(message.hidden_text, std::move(page.hidden_text));
    append_paragraph(message.alternative_text, std::move(page.alternative_text));
    std::ranges::move(page.links, std::back_inserter(message.links));
    std::ranges::move(page.traits, std::back_inserter(message.traits));
}

std::string_view charset_in_meta_tag(std::string_view source) {
    html::Tokenizer tokens(source.substr(0, meta_tag_bytes));
    for (html::Token token; (token = tokens.next()).kind != html::Token::Kind::end;) {
        if (token.tag != html::tag("meta") || token.attributes == nullptr) continue;
        std::string_view label = first_token(token.attributes->charset);
        if (label.empty()) label = first_token(parameter(token.attributes->content, "charset"));
        // A tag that could be read as ASCII is not in UTF-16, whatever it says.
        if (starts_ignoring_case(label, "utf-16") || equal_ignoring_case(label, "unicode"))
            return {};
        if (!label.empty()) return label;
    }
    return {};
}

// Returns the part as UTF-8: a view of `body`, or of `storage`.
std::string_view decode(const Part& part, std::string_view body, std::string_view charset,
                        std::array<std::string, 2>& storage) {
    const std::string_view encoding = first_token(part.header.encoding);
    if (equal_ignoring_case(encoding, "base64")) {
        body = storage[0] = decode_base64(body);
    } else if (equal_ignoring_case(encoding, "quoted-printable")) {
        body = storage[0] = decode_quoted_printable(body);
    }
    if (charset.empty() && part.kind == PartKind::html) charset = charset_in_meta_tag(body);
    return to_utf8(body, charset, storage[1]);
}

void read_text(const Part& part, std::string_view body, std::size_t max_links, Message& message) {
    start_paragraph(message.text);
    if (part.kind == PartKind::subject) {
        message.text += header_text(body, max_inner_subject_bytes);
        return;
    }
    const std::string_view charset = first_token(parameter(part.header.type, "charset"));
    message.traits.push_back("part:" + media_type(part.header.type));
    if (!charset.empty()) message.traits.push_back("charset:" + lowered(charset));

    std::array<std::string, 2> storage;
    const std::string_view source = decode(part, body, charset, storage);
    if (part.kind == PartKind::html) return read_html(source, max_links, message);
    const std::size_t start = message.text.size();
    append_plain_text(message.text, source, line_format(part.header.type));
    find_bare_links(std::string_view(message.text).substr(start), message.links, max_links);
}

// Its links are left out: they would be as good for padding as its words.
void read_unshown_text(const Part& part, std::string_view body, Message& message) {
    Message unshown;
    read_text(part, body, 0, unshown);
    for (const std::string* text : {&unshown.text, &unshown.hidden_text}) {
        start_paragraph(message.alternative_text);
        message.alternative_text += *text;
    }
    std::ranges::move(unshown.traits, std::back_inserter(message.traits));
}

void add_attachment(const PartHeader& header, Message& message) {
    std::string name = parameter_text(header.disposition, "filename", max_file_name_bytes);
    if (name.empty()) name = parameter_text(header.type, "name", max_file_name_bytes);
    message.attachments.push_back({std::move(name), media_type(header.type)});
    message.traits.push_back("part:" + message.attachments.back().type);
}

}  // namespace

void read_body(Structure structure, const ReadLimits& limits, Message& message) {
    std::ranges::move(structure.traits, std::back_inserter(message.traits));
    const auto note_if = [&](bool passed, const char* trait) {
        if (passed) message.traits.emplace_back(trait);
    };
    for (const Part& part : structure.attachments) add_attachment(part.header, message);

    const std::size_t share = fair_share(structure.texts, limits.max_decoded_bytes);
    for (const Part& part : structure.texts) {
        const bool too_large = part.body.size() > share;
        note_if(too_large, "limit:max_decoded_bytes");
        const std::string ends = too_large ? both_ends(part.body, share) : std::string();
        const std::string_view body = too_large ? ends : part.body;
        if (part.shown) {
            read_text(part, body, limits.max_links + 1, message);
        } else {
            read_unshown_text(part, body, message);
        }
    }

    note_if(message.links.size() > limits.max_links, "limit:max_links");
    message.links.resize(std::min(message.links.size(), limits.max_links));
    note_if(fit_text(message.text, limits.max_text_bytes), "limit:max_text_bytes");
    for (std::string* unseen : {&message.hidden_text, &message.alternative_text}) {
        note_if(fit_text(*unseen, limits.max_unseen_bytes), "limit:max_unseen_bytes");
    }
}

}  // namespace nearword
