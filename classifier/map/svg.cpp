#include "classifier/map/svg.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr float width = 1280;
constexpr float height = 900;
constexpr float legend_height = 44;
constexpr float margin = 50;
constexpr float point_radius = 3;
constexpr float word_size = 12;
constexpr float cluster_size = 14;

struct Point {
    float x;
    float y;
};

struct Box {
    Point centre;
    Point half;  // of its width and height

    [[nodiscard]] bool overlaps(const Box& other) const {
        return std::abs(centre.x - other.centre.x) < half.x + other.half.x &&
               std::abs(centre.y - other.centre.y) < half.y + other.half.y;
    }
};

Point point_of(const Position& position) {
    return {width / 2 + position[0] * (width / 2 - margin),
            (height + legend_height) / 2 - position[1] * ((height - legend_height) / 2 - margin)};
}

std::string escaped(std::string_view text) {
    std::string xml;
    while (!text.empty()) {
        const char32_t character = take_character(text);
        if (character == '<' || character == '>' || character == '&') {
            xml += fmt::format("&#{};", static_cast<int>(character));
        } else if (character != 0xFFFE && character != 0xFFFF) {  // XML forbids these
            append_character(xml, character);
        }
    }
    return xml;
}

// The font is monospaced, so that this is known without measuring. East Asian letters are square.
Point half_size_of(std::string_view text, float font_size) {
    float ems = 0;
    while (!text.empty()) ems += take_character(text) < 0x1100 ? 0.61F : 1;
    return {ems * font_size / 2 + 2, font_size / 2 + 1};
}

std::string text_at(Point centre, std::string_view text, std::string_view attributes) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" {}>{}</text>)"
                       "\n",
                       centre.x, centre.y, attributes, escaped(text));
}

class Layout {
public:
    void reserve(const Box& box) { taken_.push_back(box); }

    // A free place for a label that touches the point, or is as close to it as `reach` allows.
    std::optional<Box> place(Point point, Point half, float reach) {
        constexpr std::array<Point, 8> sides{
            {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}};
        for (int gap = 1; static_cast<float>(gap) <= reach; gap += 4) {
            for (const Point side : sides) {
                const float away = point_radius + static_cast<float>(gap);
                const Box box{
                    {point.x + side.x * (half.x + away), point.y + side.y * (half.y + away)}, half};
                if (is_free(box)) return taken_.emplace_back(box);
            }
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool is_free(const Box& box) const {
        return box.centre.x > box.half.x && box.centre.x + box.half.x < width &&
               box.centre.y - box.half.y > legend_height && box.centre.y + box.half.y < height &&
               std::ranges::none_of(taken_, [&](const Box& other) { return box.overlaps(other); });
    }

    std::vector<Box> taken_;
};

// The convex hull of the cluster's points, by Andrew's monotone chain.
std::string outline_of(const WordMap& map, std::size_t cluster) {
    std::vector<Point> points;
    for (const MappedWord& word : map.words) {
        if (word.cluster == cluster) points.push_back(point_of(word.position));
    }
    std::ranges::sort(points, {}, [](Point point) { return std::pair(point.x, point.y); });
    const auto turns_left = [](Point a, Point b, Point c) {
        return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
    };
    std::string corners;
    for (int half = 0; half < 2; ++half) {
        std::vector<Point> chain;
        for (const Point point : points) {
            while (chain.size() > 1 && !turns_left(chain[chain.size() - 2], chain.back(), point))
                chain.pop_back();
            chain.push_back(point);
        }
        for (const Point corner : chain)
            corners += fmt::format("{:.1f},{:.1f} ", corner.x, corner.y);
        std::ranges::reverse(points);
    }
    return fmt::format(R"(<polygon points="{}" fill="#f1f1ee" stroke="#f1f1ee" stroke-width="14" )"
                       R"(stroke-linejoin="round"/>)"
                       "\n",
                       corners);
}

std::string cluster_label(const Cluster& cluster, Layout& layout) {
    if (cluster.label.empty()) return {};
    Point half = half_size_of(cluster.label, cluster_size);
    half = {half.x + 4, half.y + 3};
    const auto box = layout.place(point_of(cluster.centre), half, width);
    if (!box) return {};
    return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="5" )"
                       R"(fill="#fff" stroke="#444"/>)",
                       box->centre.x - half.x, box->centre.y - half.y, 2 * half.x, 2 * half.y) +
           text_at(box->centre, cluster.label,
                   fmt::format(R"(font-size="{}" font-weight="bold" fill="#222")", cluster_size));
}

std::string legend(std::size_t words) {
    return fmt::format(R"(<text x="20" y="28" font-size="14" text-anchor="start" fill="#222">)"
                       R"({} known words, placed by meaning: <tspan fill="{}">● spam</tspan> )"
                       R"(<tspan fill="{}">● ham</tspan>. )"
                       "A box names the typical words of a cluster.</text>\n",
                       words, colour_of(1), colour_of(-1));
}

}  // namespace

std::string svg_of(const WordMap& map) {
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" )"
        R"(aria-label="Map of the known words" font-family="monospace" font-size="{2}" )"
        R"(text-anchor="middle"><rect width="{0}" height="{1}" fill="#fff"/>)"
        "\n",
        width, height, word_size);
    svg += legend(map.words.size());
    for (std::size_t cluster = 0; cluster < map.clusters.size(); ++cluster)
        svg += outline_of(map, cluster);

    Layout layout;
    for (const MappedWord& word : map.words) {
        const Point point = point_of(word.position);
        layout.reserve({point, {point_radius, point_radius}});
        svg += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>)"
            "\n",
            point.x, point.y, point_radius, colour_of(word.polarity), escaped(word.word));
    }
    for (const Cluster& cluster : map.clusters) svg += cluster_label(cluster, layout);
    for (const MappedWord& word : map.words) {
        const auto box =
            layout.place(point_of(word.position), half_size_of(word.word, word_size), 1);
        if (box)
            svg += text_at(box->centre, word.word,
                           fmt::format(R"(fill="{}")", colour_of(word.polarity)));
    }
    return svg + "</svg>\n";
}

}  // namespace nearword
