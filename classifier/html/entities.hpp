// Character references such as &amp; and &#x41;, read as a browser reads them.
#pragma once

#include <string>
#include <string_view>

namespace nearword::html {

// Removes the reference that starts `source`, or else its '&', and adds the result to `text`.
// A no-break space, or any other blank, becomes a plain one.
void take_reference(std::string_view& source, std::string& text);

// An attribute's value. There "&copy=1" is part of an address, and no reference.
std::string attribute_text(std::string_view value);

}  // namespace nearword::html
