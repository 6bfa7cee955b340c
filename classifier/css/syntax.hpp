// The pieces of CSS text. Strings, brackets and escapes are kept whole; nothing is ever refused.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace nearword::css {

// The first `stop` or `other_stop` outside strings and brackets, or css.size(). They must be among
// the characters ; , { } ) ]
std::size_t find_outside(std::string_view css, std::size_t from, char stop, char other_stop);

// Removes and returns what precedes the first such `separator`, trimmed.
std::string_view take_piece(std::string_view& css, char separator);

// Removes and returns the next word or function of a value; blanks, ',' and '/' part them.
std::string_view take_word(std::string_view& value);

// Removes and returns the letters, digits and escapes that start `css`.
std::string_view take_name(std::string_view& css);

// Removes the bracket that starts `css`, up to its partner, and returns what lies between them.
std::string_view take_bracketed(std::string_view& css);

struct Function {
    std::string_view name;  // empty if the word is no function
    std::string_view arguments;
};

Function as_function(std::string_view word);

// Without regard to letter case.
bool is_any_of(std::string_view word, std::initializer_list<std::string_view> keywords);

// Each comment becomes a space.
std::string without_comments(std::string_view css);

// "\64 iv" is "div".
std::string unescaped(std::string_view css);

}  // namespace nearword::css
