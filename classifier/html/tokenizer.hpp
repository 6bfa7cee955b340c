// Splits HTML into text and tags as a browser's tokenizer does, in linear time and without copying.
#pragma once

#include <cstddef>
#include <string_view>

#include "classifier/html/tags.hpp"

namespace nearword::html {

// The attributes that matter to us. One that is absent has a null data().
struct Attributes {
    std::string_view style;
    std::string_view classes;
    std::string_view id;
    std::string_view hidden;
    std::string_view colour;  // also a body's "text"
    std::string_view background_colour;
    std::string_view background_image;
    std::string_view size;
    std::string_view target;  // href, src or action
    std::string_view alt;
    std::string_view charset;
    std::string_view content;
};

struct Token {
    enum class Kind { text, start_tag, end_tag, comment, end };
    Kind kind = Kind::end;
    std::string_view text;  // with its character references
    TagId tag = unknown_tag;
    bool self_closing = false;
    const Attributes* attributes = nullptr;  // null if it has none; valid until the next token
};

class Tokenizer {
public:
    explicit Tokenizer(std::string_view html) : html_(html) {}

    Token next();

    // After the start tag of an element such as script: its content, up to its end tag.
    std::string_view take_raw_text(TagId element);

private:
    Token take_tag(Token::Kind kind);
    void take_attribute(Token& token);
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
