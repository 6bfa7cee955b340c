// Reads "name: value; ..." as a browser does: a value that it would refuse changes nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classifier/css/style.hpp"

namespace nearword::css {

// Without a modern doctype, a length needs no unit and a colour no '#'.
enum class Mode : bool { standard, quirks };

// Adds those of the declarations that bear on visibility. `css` has no comments and no var().
void parse_declarations(std::string_view css, Mode mode, std::vector<Declaration>& declarations);

void parse_declaration(std::string_view name, std::string_view value, Mode mode,
                       std::vector<Declaration>& declarations);

}  // namespace nearword::css
