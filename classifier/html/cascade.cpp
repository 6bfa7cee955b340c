#include "classifier/html/cascade.hpp"

#include "classifier/css/syntax.hpp"
#include "classifier/hashing/hash.hpp"
#include "classifier/html/entities.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/scan.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t usual_known_declarations = 256;
constexpr std::size_t max_known_declarations = 8192;

constexpr css::Value undisplayed{.keyword = static_cast<std::uint8_t>(css::Display::none)};

css::Display natural_display(TagId element) {
    switch (layout_of(element)) {
        case Layout::block:
            return element == tag("table") ? css::Display::table : css::Display::block;
        case Layout::table_part:
            return css::Display::table_part;
        case Layout::cell:
            return css::Display::cell;
        default:
            return css::Display::inline_text;
    }
}

// Some elements show only one kind of child: a closed <details> its summary, a <select> its first
// option, and an <svg> its <text>.
void apply_withholding(Element& element, const Element& parent) {
    Appearance& look = element.appearance;
    const TagId own = element.start.tag;
    if (look.withheld &&
        (parent.start.tag == tag("details") || parent.start.tag == tag("select"))) {
        look.withheld = false;
        look.removed =
            look.removed || (own != tag("summary") && own != tag("option")) || element.position > 1;
    }
    if (look.withheld && (own == tag("text") || own == tag("foreignobject"))) look.withheld = false;
    if (own == tag("svg") || own == tag("marquee") || own == tag("object"))
        look.doubted = true;  // many clients drop them
    if (own == tag("svg") || own == tag("select") ||
        (own == tag("details") && !Tokenizer::attribute(element.start.source, "open"))) {
        look.withheld = true;
    }
}

void conceal(Appearance& look) {
    look.concealed = true;
    look.sight = Sight::hidden;
}

bool needs_preparing(std::string_view style) {
    return find_where(style, 0, [](Bytes here, Bytes next) {
               return (here == '&') | ((here == '/') & (next == '*')) |
                      ((here == '-') & (next == '-'));
           }) < style.size();
}

}  // namespace

template <class Filter>
css::Style Cascade::combined(Filter includes) {
    css::Style style;
    style.add(defaults_);
    for (const Stylesheet::Match& match : matches_) {
        if (!budget_.spend(1)) break;
        if (match.reach != css::Reach::always && !includes(match)) continue;
        const Stylesheet::Block& block = sheet_.block(match);
        budget_.spend(block.declarations.size() / 2);
        if (block.with_variables.empty()) {
            style.add(block.declarations);
        } else {
            std::vector<css::Declaration> declarations;
            css::parse_declarations(substituted(block.with_variables), mode_, declarations);
            style.add(declarations);
        }
    }
    budget_.spend(own_.size() / 4);
    style.add(own_);
    return style;
}

void Cascade::style(OpenElements& elements, const Attributes* attributes, double ink) {
    Element& element = elements.innermost();
    const std::size_t depth = elements.path().size() - 1;
    const css::Display natural = natural_display(element.start.tag);
    if (budget_.is_spent()) {
        element.appearance.gap = natural == css::Display::inline_text ? Gap::none : Gap::line;
        return conceal(element.appearance);
    }
    if (depth > 0) apply_withholding(element, elements.path()[depth - 1]);
    element.start.classes = decoded(element.start.classes);
    element.start.id = decoded(element.start.id);

    read_defaults(elements);
    if (attributes != nullptr) read_presentation(element.start, *attributes);
    sheet_.find_matches(elements, matches_);
    variables_.leave(depth);
    for (const Stylesheet::Match& match : matches_) {
        const std::string& declarations = sheet_.block(match).with_variables;
        if (!declarations.empty() && budget_.spend(declarations.size()))
            variables_.define(declarations, depth);
    }
    read_own_style(attributes != nullptr ? attributes->style : "", depth);

    Appearance& look = element.appearance;
    const Appearance inherited = look;
    look.apply(combined([](const auto&) { return false; }), natural, ink);
    const auto try_hiding = [&](auto includes) {
        if (look.is_gone() || !budget_.spend(8)) return;
        Appearance other = inherited;
        other.apply(combined(includes), natural, ink);
        if (other.sight > look.sight || other.is_gone() || other.last_ink < look.last_ink)
            look = other;
    };
    std::size_t unsure = 0;
    for (const Stylesheet::Match& match : matches_) {
        if (match.reach == css::Reach::perhaps) {
            try_hiding([&](const auto& other) { return &other == &match; });
            ++unsure;
        }
    }
    if (unsure > 1)
        try_hiding([](const auto& match) { return match.reach == css::Reach::perhaps; });
    if (std::ranges::find(matches_, css::Reach::elsewhere, &Stylesheet::Match::reach) !=
        matches_.end()) {
        look.doubted = true;
        look.sight = std::max(look.sight, Sight::doubtful);
    }
    if (budget_.is_spent()) conceal(look);
}

void Cascade::read_defaults(const OpenElements& elements) {
    using enum css::Property;
    const StartTag& start = elements.path().back().start;
    defaults_.clear();
    if (const std::string_view own = known_tags[start.tag].style; !own.empty()) {
        budget_.spend_on_text(own.size());
        css::parse_declarations(own, mode_, defaults_);
    }
    if (start.tag == tag("dialog") && !Tokenizer::attribute(start.source, "open"))
        add_default(display, undisplayed);
    if (start.tag == tag("body")) {
        link_colour_ =
            css::parse_attribute_colour(Tokenizer::attribute(start.source, "link").value_or(""))
                .value_or(link_colour_);
    }
    if (start.tag == tag("table") && mode_ == css::Mode::quirks) {
        add_default(font_size, {.kind = css::Value::Kind::initial});
        add_default(line_height, {.kind = css::Value::Kind::initial});
        add_default(colour, {.colour = elements.path()[1].appearance.colour});
    }
    if (start.tag == tag("table")) add_default(text_indent, {.kind = css::Value::Kind::initial});
    if (!elements.is_open(tag("svg"))) return;
    if (start.tag == tag("text"))
        add_default(display, {.keyword = static_cast<std::uint8_t>(css::Display::block)});
    for (const std::string_view name : {"display", "visibility", "opacity", "font-size", "fill"}) {
        if (const auto value = Tokenizer::attribute(start.source, name)) {
            css::parse_declaration(name == "fill" ? "color" : name, *value, css::Mode::quirks,
                                   defaults_);
        }
    }
}

void Cascade::read_presentation(const StartTag& start, const Attributes& attributes) {
    using enum css::Property;
    if (attributes.hidden.data() != nullptr) add_default(display, undisplayed);
    if (start.tag == tag("a") && attributes.target.data() != nullptr)
        add_default(colour, {.colour = link_colour_});
    if (start.tag == tag("font") && !attributes.size.empty())
        add_default(font_size, {.kind = css::Value::Kind::initial});
    if (start.tag == tag("font") || start.tag == tag("body")) add_colour(colour, attributes.colour);
    if (!attributes.direction.empty()) {
        add_default(right_to_left, {.keyword = static_cast<std::uint8_t>(
                                        equal_ignoring_case(attributes.direction, "rtl"))});
    }
    const Layout layout = layout_of(start.tag);
    if (layout == Layout::cell || layout == Layout::table_part || start.tag == tag("table") ||
        start.tag == tag("body") || start.tag == tag("marquee")) {
        add_colour(background, attributes.background_colour);
        if (!attributes.background_image.empty()) add_default(has_picture, {.keyword = 1});
    }
}

void Cascade::read_own_style(std::string_view text, std::size_t depth) {
    own_ = {};
    if (text.empty()) return;
    if (known_declarations_.size() > max_known_declarations) {
        known_declarations_.clear();
        known_styles_ = {};
    }
    KnownStyle& known = known_styles_[hash_of(text) % known_styles_.size()];
    if (known.text != text) {
        known = {text, known_declarations_.size()};
        std::string prepared;
        if (needs_preparing(text)) text = prepared = css::without_comments(attribute_text(text));
        if (css::Variables::occur_in(prepared)) {
            variables_.define(prepared, depth);
            text = prepared = substituted(prepared);
            known.text = {};  // it may mean something else next time
        }
        known_declarations_.reserve(usual_known_declarations);
        css::parse_declarations(text, mode_, known_declarations_);
        known.size = known_declarations_.size() - known.start;
    }
    own_ = std::span(known_declarations_).subspan(known.start, known.size);
}

void Cascade::add_default(css::Property property, css::Value value) {
    defaults_.push_back({value, property, false});
}

void Cascade::add_colour(css::Property property, std::string_view attribute) {
    if (attribute.empty()) return;
    if (const auto colour = css::parse_attribute_colour(attribute_text(attribute)))
        add_default(property, {.colour = *colour});
}

std::string Cascade::substituted(std::string_view declarations) {
    if (budget_.is_spent()) return {};
    std::size_t steps = 0;
    std::string result = variables_.substituted(declarations, steps);
    budget_.spend(steps + result.size() / 2);
    return result;
}

std::string_view Cascade::decoded(std::string_view attribute) {
    if (attribute.empty() || find_byte(attribute, 0, '&') == attribute.size() || budget_.is_spent())
        return attribute;
    return decoded_names_.emplace_back(attribute_text(attribute));
}

}  // namespace nearword::html
