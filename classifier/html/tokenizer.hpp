// Splits HTML into text and tags as a browser's tokenizer does, in linear time and without copying.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "classifier/html/tags.hpp"

namespace nearword::html {

// The attributes that are often needed. One that is absent has a null data().
struct Attributes {
    std::string_view style;
    std::string_view classes;
    std::string_view id;
    std::string_view hidden;  // also "popover"
    std::string_view colour;  // also a body's "text"
    std::string_view background_colour;
    std::string_view background_image;
    std::string_view size;
    std::string_view target;  // href, src or action
    std::string_view alt;
    std::string_view direction;
};

struct Token {
    enum class Kind { text, start_tag, end_tag, comment, end };
    Kind kind = Kind::end;
    std::string_view text;  // with its character references; of a tag or comment, all of it
    std::string_view name;
    TagId tag = unknown_tag;
    bool self_closing = false;
    const Attributes* attributes = nullptr;  // null if it has none; valid until the next token
};

inline constexpr std::string_view character_data_start = "<![CDATA[";

class Tokenizer {
public:
    explicit Tokenizer(std::string_view html) : html_(html) {}

    Token next();

    // After the start tag of an element such as script: its content, up to its end tag.
    std::string_view take_raw_text(TagId element);

    // After a comment that starts with "<![CDATA[", in SVG: reads it again as the text that it is.
    std::string_view take_character_data(const Token& comment);

    [[nodiscard]] std::size_t position() const { return at_; }

    // The value of any attribute of a start tag, given the tag's text.
    static std::optional<std::string_view> attribute(std::string_view start_tag,
                                                     std::string_view name);

private:
    Token take_tag(Token::Kind kind);
    std::string_view take_tag_name();
    std::pair<std::string_view, std::string_view> take_attribute();
    void skip_to_end_tag(std::string_view name);
    std::string_view take_value();
    void skip_comment();
    void skip_spaces();
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return at_ + ahead < html_.size() ? html_[at_ + ahead] : '\0';
    }

    std::string_view html_;
    std::size_t at_ = 0;
    Attributes attributes_;
};

}  // namespace nearword::html
