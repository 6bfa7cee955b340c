// What transforms, filters and clipping shapes leave of a box. Each function takes a whole value,
// and returns nothing if a browser would refuse it.
#pragma once

#include <optional>
#include <string_view>

namespace nearword::css {

struct Transform {
    float scale = 1;  // along the axis that shrinks most
    float x = 0;      // pixels
    float y = 0;
};

std::optional<Transform> parse_transform(std::string_view value);

// The opacity that a `filter` amounts to.
std::optional<float> parse_filter(std::string_view value);

// Whether a `clip` or `clip-path` may cut most of the box away.
std::optional<bool> parse_clip(std::string_view value);

}  // namespace nearword::css
