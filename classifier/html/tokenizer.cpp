#include "classifier/html/tokenizer.hpp"

#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {
namespace {

// A name as a number, whatever its letter case: exact up to nine characters, a hash beyond.
constexpr std::uint64_t packed_name(std::string_view name) {
    std::uint64_t key = 0;
    for (const char c : name) key = std::rotl(key, 7) ^ static_cast<unsigned char>(c | 0x20);
    return key;
}

struct Slot {
    std::uint64_t key = 0;
    TagId id = unknown_tag;
};

constexpr std::size_t slot_count = 512;
constexpr std::size_t slot_of(std::uint64_t key) { return key * 0x9E3779B97F4A7C15 >> 55; }

constexpr auto slots = [] {
    std::array<Slot, slot_count> table{};
    for (std::size_t id = 1; id < known_tags.size(); ++id) {
        const std::uint64_t key = packed_name(known_tags[id].name);
        std::size_t slot = slot_of(key);
        while (table[slot].id != unknown_tag) slot = (slot + 1) % slot_count;
        table[slot] = {key, static_cast<TagId>(id)};
    }
    return table;
}();

constexpr std::size_t longest_exact_name = 9;

std::string_view Attributes::*find_attribute(std::string_view name) {
    if (name.size() > longest_exact_name) {
        if (equal_ignoring_case(name, "xlink:href")) return &Attributes::target;
        return equal_ignoring_case(name, "background") ? &Attributes::background_image : nullptr;
    }
    // clang-format off
    switch (packed_name(name)) {
        case packed_name("style"): return &Attributes::style;
        case packed_name("class"): return &Attributes::classes;
        case packed_name("id"): return &Attributes::id;
        case packed_name("hidden"): case packed_name("popover"): return &Attributes::hidden;
        case packed_name("color"): case packed_name("text"): return &Attributes::colour;
        case packed_name("bgcolor"): return &Attributes::background_colour;
        case packed_name("size"): return &Attributes::size;
        case packed_name("href"): case packed_name("src"): case packed_name("action"): return &Attributes::target;
        case packed_name("alt"): return &Attributes::alt;
        case packed_name("dir"): return &Attributes::direction;
        default: return nullptr;
    }
    // clang-format on
}

constexpr bool ends_name(char c) { return is_space(c) || c == '>' || c == '/'; }

// After "<!-- <script>" within a script, the next "</script>" ends nothing.
bool opens_inner_script(std::string_view script, bool& in_comment) {
    bool opens = false;
    for (std::size_t at = 0;; ++at) {
        at = find_where(script, at, [](Bytes here, Bytes next) {
            return (here == '<') | ((here == '-') & (next == '-'));
        });
        if (at == script.size()) return opens;
        const std::string_view rest = script.substr(at);
        if (rest.starts_with("<!--")) in_comment = true;
        if (rest.starts_with("-->")) in_comment = opens = false;
        opens = opens || (in_comment && rest.size() > 7 && starts_ignoring_case(rest, "<script") &&
                          ends_name(rest[7]));
    }
}

}  // namespace

TagId find_tag(std::string_view name) {
    const std::uint64_t key = packed_name(name);
    std::size_t slot = slot_of(key);
    while (slots[slot].id != unknown_tag && slots[slot].key != key) slot = (slot + 1) % slot_count;
    const TagId id = slots[slot].id;
    return name.size() <= longest_exact_name || equal_ignoring_case(name, known_tags[id].name)
               ? id
               : unknown_tag;
}

Token Tokenizer::next() {
    if (at_ >= html_.size()) return {};
    const std::size_t start = at_;
    if (html_[at_] == '<') {
        const char second = peek(1);
        if (is_letter(second)) return take_tag(Token::Kind::start_tag);
        if (second == '/' && is_letter(peek(2))) return take_tag(Token::Kind::end_tag);
        if (second == '!' || second == '?' || second == '/') {
            skip_comment();
            return {Token::Kind::comment, html_.substr(start, at_ - start)};
        }
    }
    at_ = find_where(html_, at_ + 1, [](Bytes here, Bytes next) {
        const Bytes letter = (next | 0x20) - 'a';
        return (here == '<') & ((letter < 26) | (next == '/') | (next == '!') | (next == '?'));
    });
    return {Token::Kind::text, html_.substr(start, at_ - start)};
}

Token Tokenizer::take_tag(Token::Kind kind) {
    const std::size_t start = at_;
    Token token{.kind = kind, .name = take_tag_name()};
    token.tag = find_tag(token.name);
    while (at_ < html_.size()) {
        const char c = html_[at_];
        if (c == '>') {
            token.self_closing = html_[at_++ - 1] == '/';
            token.text = html_.substr(start, at_ - start);
            return token;
        }
        if (ends_name(c)) {
            ++at_;
            continue;
        }
        const auto [name, value] = take_attribute();
        const auto member = find_attribute(name);
        if (member == nullptr) continue;
        if (token.attributes == nullptr) token.attributes = &(attributes_ = {});
        if ((attributes_.*member).data() == nullptr)
            attributes_.*member = value;  // the first counts
    }
    token.kind = Token::Kind::end;  // a browser drops a tag that never ends
    return token;
}

[[gnu::always_inline]] inline std::string_view Tokenizer::take_tag_name() {
    const std::size_t start = at_ + (peek(1) == '/' ? 2 : 1);
    std::size_t end = start;
    while (end < html_.size() && !ends_name(html_[end])) ++end;
    at_ = end;
    return html_.substr(start, end - start);
}

[[gnu::always_inline]] inline std::pair<std::string_view, std::string_view>
Tokenizer::take_attribute() {
    const std::size_t start = at_;
    at_ = find_where(html_, at_ + 1, [](Bytes here, Bytes) {
        return (here <= ' ') | (here == '=') | (here == '>') | (here == '/');
    });
    const std::string_view name = html_.substr(start, at_ - start);
    skip_spaces();
    return {name, peek() == '=' ? take_value() : name.substr(0, 0)};
}

std::optional<std::string_view> Tokenizer::attribute(std::string_view start_tag,
                                                     std::string_view name) {
    Tokenizer tokens(start_tag);
    for (tokens.take_tag_name(); tokens.at_ < start_tag.size();) {
        if (ends_name(tokens.peek())) {
            ++tokens.at_;
        } else if (const auto [found, value] = tokens.take_attribute();
                   equal_ignoring_case(found, name)) {
            return value;
        }
    }
    return std::nullopt;
}

[[gnu::always_inline]] inline std::string_view Tokenizer::take_value() {
    ++at_;
    skip_spaces();
    const char quote = peek();
    if (quote != '"' && quote != '\'') {
        const std::size_t start = at_;
        at_ =
            find_where(html_, at_, [](Bytes here, Bytes) { return (here <= ' ') | (here == '>'); });
        return html_.substr(start, at_ - start);
    }
    const std::size_t start = at_ + 1;
    const std::size_t end = find_byte(html_, start, quote);
    at_ = std::min(html_.size(), end + 1);
    return html_.substr(start, end - start);
}

void Tokenizer::skip_spaces() {
    while (at_ < html_.size() && is_space(html_[at_])) ++at_;
}

void Tokenizer::skip_comment() {
    if (!html_.substr(at_).starts_with("<!--")) {
        at_ = find_byte(html_, at_, '>') + 1;
        return;
    }
    // The dashes that open a comment may also close it: "<!-->".
    for (at_ += 2; (at_ = find_pair(html_, at_, '-', '-')) < html_.size(); ++at_) {
        if (peek(2) == '>' || (peek(2) == '!' && peek(3) == '>')) {
            at_ += peek(2) == '>' ? 3 : 4;
            return;
        }
    }
}

void Tokenizer::skip_to_end_tag(std::string_view name) {
    for (; (at_ = find_pair(html_, at_, '<', '/')) < html_.size(); ++at_) {
        if (starts_ignoring_case(html_.substr(at_ + 2), name) && ends_name(peek(2 + name.size()))) {
            break;
        }
    }
}

std::string_view Tokenizer::take_raw_text(TagId element) {
    const std::size_t start = at_;
    if (element == tag("plaintext")) at_ = html_.size();
    skip_to_end_tag(known_tags[element].name);
    bool in_comment = false;
    for (std::size_t from = start;
         element == tag("script") && at_ < html_.size() &&
         opens_inner_script(html_.substr(from, at_ - from), in_comment);) {
        from = ++at_;
        skip_to_end_tag("script");
    }
    return html_.substr(start, at_ - start);
}

std::string_view Tokenizer::take_character_data(const Token& comment) {
    const std::size_t start = comment.text.data() - html_.data() + character_data_start.size();
    const std::size_t end = std::min(html_.size(), html_.find("]]>", start));
    at_ = end + 3;
    return html_.substr(start, end - start);
}

}  // namespace nearword::html
