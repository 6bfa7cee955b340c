// The choices that a sender's software makes: layout, charset, headers. They are drawn at random
// from the body alone, so they are the same in every build and cannot tell the label.
#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

#include "classifier/hashing/hash.hpp"

namespace nearword::starter {

class Style {
public:
    explicit Style(std::string_view body) : random_(hash_of(body)) {}

    bool chance(unsigned percent) { return random_() % 100 < percent; }

    std::string_view pick(std::initializer_list<std::string_view> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    // `pattern` with a digit for each # and a hexadecimal digit for each * or, in capitals, ^.
    std::string fill(std::string_view pattern) {
        std::string filled(pattern);
        for (char& c : filled) {
            const std::string_view digits = c == '#'   ? "0123456789"
                                            : c == '*' ? "0123456789abcdef"
                                            : c == '^' ? "0123456789ABCDEF"
                                                       : "";
            if (!digits.empty()) c = digits[random_() % digits.size()];
        }
        return filled;
    }

private:
    std::mt19937_64 random_;
};

}  // namespace nearword::starter
