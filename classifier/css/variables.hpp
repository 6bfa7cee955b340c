// Custom properties (`--name: value`) and var(), for the elements that are open.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace nearword::css {

class Variables {
public:
    // Whether `css` may define or use one.
    static bool occur_in(std::string_view css);

    // Forgets those of elements at this depth or deeper.
    void leave(std::size_t depth);

    // Takes the definitions among these declarations.
    void define(std::string_view css, std::size_t depth);

    // `css` with each var() replaced. Adds the work that it took to `steps`.
    std::string substituted(std::string_view css, std::size_t& steps) const;

private:
    struct Variable {
        std::string name;
        std::string value;
        std::size_t depth;
    };

    void append_substituted(std::string_view css, int nesting, std::string& result,
                            std::size_t& left) const;

    std::vector<Variable> variables_;
};

}  // namespace nearword::css
